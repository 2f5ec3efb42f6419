"""`podium status` and `podium board`."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

import typer

from podium.cli.team.login import Competition, connected, server_of
from podium.cli.team.output import AsJson, Trouble, emit, explained, note, plain, say
from podium.cli.team.wording import outcome

if TYPE_CHECKING:
    from rich.console import RenderableType

    from podium.client import Client

LATEST = 5
RETRY_SECONDS = 2


def status(
    number: Annotated[int | None, typer.Argument(min=1, help="One submission, with its logs.")] = None,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Show your rank, your latest entries, and when you may submit."""
    with explained(as_json):
        client = connected(competition)
        document = client.submission(number) if number else _status(client)
    if as_json:
        emit(document)
    else:
        say("\n".join(filter(None, _submission_lines(document) if number else _status_lines(document))))


def board(
    address: Annotated[str, typer.Argument(help="A competition's page, to look without a login.")] = "",
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep it live until Ctrl-C. With --json, a line a change.")
    ] = False,
    phase: Annotated[str, typer.Option(metavar="SLUG", help="The current one by default.")] = "",
    page: Annotated[int, typer.Option(min=1, help="Of 50 rows. Only the first is live.")] = 1,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Show the standings."""
    from rich.live import Live

    from podium.cli.tables import console_for

    with explained(as_json):
        if watch and page > 1:
            raise Trouble("Only the first page is live.", "invalid")
        client = _visitor(address) if address else connected(competition)
        own = client.read("team/")["id"] if client.token else None
        first = client.read(
            f"leaderboard/?{urlencode({'page': page, **({'phase': phase} if phase else {})})}"
        )
        boards, console = _live(client, first) if watch else [first], console_for(first)
        with suppress(KeyboardInterrupt):
            if watch and console.is_terminal and not as_json:
                with Live(console=console, auto_refresh=False) as live:
                    for each in boards:
                        live.update(_drawn(each, own, console.width), refresh=True)
                return
            for each in boards:
                emit(each, None if watch else 2) if as_json else console.print(
                    _drawn(each, own, console.width)
                )


def _status(client: "Client") -> dict[str, Any]:
    team, competition = client.read("team/"), client.read("")
    profile = client.read(f"teams/{team['id']}/")
    return {
        "server": client.address,
        "competition": {key: competition[key] for key in ("slug", "title", "state")},
        "phase": next(each for each in competition["phases"] if each["slug"] == profile["phase"]),
        "team": team,
        "standing": profile["standing"],
        "submissions": client.read("submissions/?mine=true")["results"][:LATEST],
        "message": next((each for each in client.read("messages/")["results"] if each["text"]), None),
    }


def _status_lines(document: dict[str, Any]) -> Iterator[str]:
    from leaderboards.number_format import figure

    competition, phase, team, standing = (
        document[key] for key in ("competition", "phase", "team", "standing")
    )
    ends_at = phase["ends_at"] and datetime.fromisoformat(phase["ends_at"]).astimezone()
    until = f" until {ends_at:%d %b, %H:%M %Z}" if ends_at and phase["state"] == "open" else ""
    yield f"{competition['title']}: {phase['title']} is {phase['state']}{until}."
    if standing and standing["rank"]:
        cells = ((each, standing["cells"].get(each["key"])) for each in standing["columns"])
        figures = ", ".join(
            f"{_within_a_sentence(each['label'])} {figure(cell, each['decimals'])}" for each, cell in cells
        )
        when = (
            " in the final"
            if standing["table"] == "final"
            else " before the final" * standing["awaits_final"]
        )
        yield f"{team['name']} is in place {standing['rank']}{when}: {figures}."
    else:
        yield f"{team['name']} has no rank."
    yield team["obstacle"]["message"] if team["obstacle"] else "You may enter now."
    yield from (f"  {outcome(each)}" for each in document["submissions"])
    if message := document["message"]:
        yield f"The organizer's last message: {message['text']}"


def _within_a_sentence(label: str) -> str:
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def _submission_lines(submission: dict[str, Any]) -> Iterator[str]:
    yield from (outcome(submission), submission["verdict"], submission["set_aside"])
    for run in submission["runs"]:
        metrics = (f"{name.replace('_', ' ')} {value:,.10g}" for name, value in run["metrics"].items())
        yield f"  {run['purpose']}: {', '.join([run['status'].replace('_', ' '), *metrics])}"
        yield from (f"    {line}" for line in (run["log"] or "").splitlines())
    yield submission["page_url"]


def _visitor(address: str) -> "Client":
    from podium.client import Client

    if not (slug := re.search(r"/competitions/([-\w]+)", address, re.ASCII)):
        raise Trouble("Give the address of a competition's page, which has /competitions/ in it.", "invalid")
    return Client(server_of(address), slug[1])


def _live(client: "Client", board: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each new state of the board, across any number of lost connections."""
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
        try:  # a socket does not say why it is refused, and a proxy may let none through
            sent = client.read(f"leaderboard/?phase={board['phase']}")
        except ApiError as error:
            if not error.may_pass:
                raise
        else:
            if sent["number"] != board["number"]:
                yield (board := sent)


def _drawn(board: dict[str, Any], own: int | None, width: int) -> "RenderableType":
    from rich.console import Group

    from leaderboards.number_format import figure
    from podium.cli.tables import tables

    if board["blind"]:
        return "This is a blind final. Its results come when the organizer reveals them."
    key = board["official"]
    figures = (f"{each['label']}: {figure(each['value'], each['decimals'])}" for each in board["headlines"])
    lines = [" \N{MIDDLE DOT} ".join(figures), "The board is frozen." if board["frozen_at"] else ""]
    lines.append("The ranks are provisional until the final is published." * board["awaits_final"])
    lines.append("The board is behind: its scoring failed, so some results are not counted." * board["stale"])
    shown = (
        tables(board, [key], width, own) if board["tables"][key]["rows"] else ["Nobody is on the board yet."]
    )
    return Group(*map(plain, filter(None, lines)), *shown)
