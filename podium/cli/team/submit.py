"""`podium submit`: check an entry, send it, and follow it to its verdict."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import SandboxName
from podium.cli.team.login import Competition, connected
from podium.cli.team.output import AsJson, Exit, Trouble, emit, explained, note, say
from podium.cli.team.wording import outcome, stage

if TYPE_CHECKING:
    from challenges.contracts.submission_kind import Entry
    from podium.client import Client

PATIENCE_SECONDS = 120  # with a server that has stopped answering
MAX_POLL_SECONDS = 1.5
MAX_SLEEP_SECONDS = 30  # the organizer may shorten a wait
EXIT_OF_VERDICT = {
    **dict.fromkeys(("rejected", "failed", "timed_out"), Exit.ENTRY_FAILED),
    **dict.fromkeys(("error", "held", "cancelled"), Exit.SERVER_FAILED),
}


def submit(
    file: Annotated[Path, typer.Argument(help="The entry. A folder stands for a zip of it.")],
    based_on: Annotated[
        list[int] | None,
        typer.Option(min=1, metavar="NUMBER", help="A submission that it builds on. May be repeated."),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Sit out a cooldown, and then submit.")] = False,
    check: Annotated[bool, typer.Option(help="Screen it and play its trial here first.")] = True,
    follow: Annotated[bool, typer.Option(help="Wait for the verdict.")] = True,
    sandbox: SandboxName = "auto",
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Check an entry here, submit it, and wait for its score."""
    with explained(as_json):
        if not file.exists():
            raise Trouble(f"There is no file {file}.", "file")
        client = connected(competition, file)
        team = client.read("team/")
        if (obstacle := team["obstacle"]) and not (wait and obstacle.get("retry_after")):
            raise Trouble(obstacle["message"], obstacle["code"], Exit.NOT_NOW, obstacle.get("retry_after"))
        entry = _prepared(client, file, sandbox if check else None)
        submission = _sent(client, entry, based_on or [], wait)
        note(f"Sent to {client.competition} as submission {submission['id']}.")
        submission = _followed(client, submission) if follow else submission
        standing = _patiently(lambda: client.read(f"teams/{team['id']}/"))["standing"]
    rank = standing and standing["rank"]
    if as_json:
        emit({**submission, "rank": rank})
    else:
        lines = [outcome(submission), submission["verdict"], submission["set_aside"]]
        lines.append(
            f"{team['name']} is in place {rank}." if rank and submission["score"] is not None else ""
        )
        say("\n".join(filter(None, [*lines, submission["page_url"]])))
    raise typer.Exit(EXIT_OF_VERDICT.get(submission["status"], Exit.DONE))


def _prepared(client: "Client", file: Path, sandbox: str | None) -> "Entry":
    from challenges.contracts.faults import EntryFault
    from podium.cli.team.check import prepared

    try:
        return prepared(file, client.read(""), sandbox)
    except EntryFault as fault:
        message = f"Not sent, since it fails here, which costs you nothing. {fault}"
        raise Trouble(message, "local_check", Exit.ENTRY_FAILED) from None


def _sent(client: "Client", entry: "Entry", based_on: list[int], wait: bool) -> dict[str, Any]:
    from podium.client import ApiError

    key, said = str(uuid.uuid4()), ""  # the key makes it safe to send again
    while True:
        try:
            return _patiently(lambda: client.send(entry, key, based_on))
        except ApiError as error:
            if not (wait and error.retry_after):
                raise
            if error.code != said:
                note(f"Waiting. {error}")
            said = error.code
            time.sleep(min(error.retry_after, MAX_SLEEP_SECONDS))


def _followed(client: "Client", submission: dict[str, Any]) -> dict[str, Any]:
    from podium.client import POLL_SECONDS, UNFINISHED

    number, said, pause = submission["id"], "", POLL_SECONDS
    try:
        while submission["status"] in UNFINISHED:
            if said != (said := stage(submission)):
                note(said)
            time.sleep(pause := min(pause * 1.1, MAX_POLL_SECONDS))
            submission = _patiently(lambda: client.read(f"submissions/{number}/"))
    except KeyboardInterrupt:
        note(f"Submission {number} goes on without you. `podium status {number}` shows it.")
        raise
    return submission


def _patiently(request: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """A venue's network drops, and a server restarts."""
    from podium.client import ApiError

    given_up_at = None
    while True:
        try:
            return request()
        except ApiError as error:
            if not error.may_pass or (given_up_at and time.monotonic() > given_up_at):
                raise
            if given_up_at is None:
                given_up_at = time.monotonic() + PATIENCE_SECONDS
                note("The server does not answer. Trying again.")
            time.sleep(1)
