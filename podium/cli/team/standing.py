"""`podium status` and `podium board`."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

import typer

from competitions.phases.local_times import format_time
from podium.cli.team.login import Competition, connected, server_of
from podium.cli.team.output import AsJson, CommandError, emit, errors_reported, note, plain, show
from podium.cli.team.wording import outcome

if TYPE_CHECKING:
    from rich.console import RenderableType

    from podium.client import Client

LATEST = 5
RETRY_SECONDS = 2


def status(
    number: Annotated[int | None, typer.Argument(min=1, help="Show this submission and its logs.")] = None,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Show your rank, your latest entries, and when you may submit."""
    with errors_reported(as_json):
        client = connected(competition)
        document = client.submission(number) if number else _status(client)
    show(as_json, document, *(_submission_lines if number else _status_lines)(document))


def board(
    address: Annotated[str, typer.Argument(help="A competition's URL, to view it without a login.")] = "",
    watch: Annotated[
        bool, typer.Option("--watch", help="Update until Ctrl-C. With --json, print one line per update.")
    ] = False,
    phase: Annotated[str, typer.Option(metavar="SLUG", help="Default: the current phase.")] = "",
    page: Annotated[int, typer.Option(min=1, help="A page has 50 rows. Only page 1 can be watched.")] = 1,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Show the standings."""
    from rich.live import Live

    from podium.cli.tables import console_for

    with errors_reported(as_json):
        if watch and page > 1:
            raise CommandError("Only the first page is live.", "invalid")
        client = _anonymous_client(address) if address else connected(competition)
        own = client.read("team/")["id"] if client.token else None
        query = urlencode({"page": page, "phase": phase} if phase else {"page": page})
        first = client.read(f"leaderboard/?{query}")
        boards, console = _watch(client, first) if watch else [first], console_for(first)
        with suppress(KeyboardInterrupt):
            if watch and console.is_terminal and not as_json:
                with Live(console=console, auto_refresh=False) as live:
                    for each in boards:
                        live.update(_render(each, own, console.width), refresh=True)
                return
            for each in boards:
                if as_json:
                    emit(each, None if watch else 2)
                else:
                    console.print(_render(each, own, console.width))


def _status(client: "Client") -> dict[str, Any]:
    team, competition = client.read("team/"), client.read("")
    profile = client.read(f"teams/{team['id']}/")
    return {
        "server": client.address,
        "competition": {key: competition[key] for key in ("slug", "title", "state", "time_zone")},
        "phase": next(each for each in competition["phases"] if each["slug"] == profile["phase"]),
        "team": team,
        "standing": profile["standing"],
        "submissions": client.read("submissions/?mine=true")["results"][:LATEST],
        "message": next((each for each in client.read("messages/")["results"] if each["text"]), None),
    }


def _status_lines(document: dict[str, Any]) -> Iterator[str]:
    from leaderboards.number_format import figure

    phase, team, standing = document["phase"], document["team"], document["standing"]
    zone = document["competition"]["time_zone"]
    ends_at = phase["ends_at"] and format_time(datetime.fromisoformat(phase["ends_at"]), zone, "short")
    until = f" until {ends_at}" if ends_at and phase["state"] == "open" else ""
    yield f"{document['competition']['title']}: {phase['title']} is {phase['state']}{until}."
    if standing and standing["rank"]:
        cells = ((each, standing["cells"].get(each["key"])) for each in standing["columns"])
        figures = (f"{_uncapitalize(each['label'])} {figure(cell, each['decimals'])}" for each, cell in cells)
        is_final = standing["table"] == "final"
        when = " in the final" if is_final else " before the final" * standing["awaits_final"]
        yield f"{team['name']} is in place {standing['rank']}{when}: {', '.join(figures)}."
    else:
        yield f"{team['name']} has no rank."
    if team["obstacle"] or phase["state"] == "open":
        yield team["obstacle"]["message"] if team["obstacle"] else "You may enter now."
    yield from (f"  {outcome(each)}" for each in document["submissions"])
    if message := document["message"]:
        about = f' (to the question "{message["question"]}")' if message["question"] else ""
        yield f"The organizer's last message{about}: {message['text']}"


def _uncapitalize(label: str) -> str:
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def _submission_lines(submission: dict[str, Any]) -> Iterator[str]:
    yield from (outcome(submission), submission["verdict"], submission["set_aside"])
    for run in submission["runs"]:
        metrics = (f"{name.replace('_', ' ')} {value:,.10g}" for name, value in run["metrics"].items())
        yield f"  {run['purpose']}: {', '.join([run['status'].replace('_', ' '), *metrics])}"
        yield from (f"    {line}" for line in (run["log"] or "").splitlines())
    yield submission["page_url"]


def _anonymous_client(address: str) -> "Client":
    from podium.client import Client

    if not (slug := re.search(r"/competitions/([-\w]+)", address, re.ASCII)):
        raise CommandError("Give the URL of a competition's page, which has /competitions/ in it.", "invalid")
    return Client(server_of(address), slug[1])


def _watch(client: "Client", board: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each new state of the board, reconnecting whenever the connection is lost."""
    from podium.client import ApiError

    yield board
    is_lost = False
    while True:
        try:
            for sent in client.boards(board["phase"]):
                is_lost = False
                if sent["number"] != board["number"]:
                    yield (board := sent)
        except ApiError as error:
            if not is_lost:
                note(f"{error} Trying again.")
            is_lost = True
        time.sleep(RETRY_SECONDS)
        try:  # poll too: a refused socket gives no reason, and a proxy may block all sockets
            sent = client.read(f"leaderboard/?phase={board['phase']}")
        except ApiError as error:
            if not error.is_retryable:
                raise
        else:
            if sent["number"] != board["number"]:
                yield (board := sent)


def _render(board: dict[str, Any], own: int | None, width: int) -> "RenderableType":
    from rich.console import Group

    from leaderboards.number_format import figure
    from podium.cli.tables import tables

    if board["blind"]:
        return "This is a blind final. Its results come when the organizer reveals them."
    key = board["official"]
    has_rows = bool(board["tables"][key]["rows"])
    figures = (f"{each['label']}: {figure(each['value'], each['decimals'])}" for each in board["headlines"])
    is_frozen = board["frozen_at"] and datetime.fromisoformat(board["frozen_at"]) <= datetime.now(UTC)
    lines = [" \N{MIDDLE DOT} ".join(figures), "The board is frozen." if is_frozen else ""]
    lines.append("The ranks are provisional until the final is published." * board["awaits_final"])
    lines.append("The board is behind: its scoring failed, so some results are not counted." * board["stale"])
    shown = tables(board, [key], width, own) if has_rows else ["Nobody is on the board yet."]
    return Group(*map(plain, filter(None, lines)), *shown)
