"""`podium submit`: check an entry, send it, and follow it to its verdict."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import SandboxName
from podium.cli.team.login import Competition, connected
from podium.cli.team.output import IS_LIGHT, PROGRAM, AsJson, CommandError, Exit, errors_reported, note, show
from podium.cli.team.wording import has_bad_grade, outcome, stage

if TYPE_CHECKING:
    from challenges.contracts.entry import Entry
    from podium.client import Client

RETRY_SECONDS = 120  # how long to retry when the server stops answering
MAX_POLL_SECONDS = 1.5
MAX_SLEEP_SECONDS = 30  # the organizer may shorten a wait
EXIT_OF_VERDICT = {
    **dict.fromkeys(("rejected", "failed", "timed_out"), Exit.ENTRY_FAILED),
    **dict.fromkeys(("error", "held", "cancelled"), Exit.SERVER_FAILED),
}


def submit(
    file: Annotated[Path, typer.Argument(help="The entry. A folder is zipped first.")],
    problem: Annotated[
        str, typer.Option(metavar="NAME", help="If entries name one. Default: the file's name.")
    ] = "",
    based_on: Annotated[
        list[int] | None, typer.Option(min=1, metavar="NUMBER", help="A parent submission. May be repeated.")
    ] = None,
    method: Annotated[str, typer.Option(metavar="TEXT", help="The method's name, for the board.")] = "",
    remark: Annotated[str, typer.Option("--note", metavar="TEXT", help="A note, for the board.")] = "",
    link: Annotated[str, typer.Option(metavar="URL", help="A paper or repository, for the board.")] = "",
    wait: Annotated[bool, typer.Option("--wait", help="Wait for a cooldown to end, then submit.")] = False,
    check: Annotated[bool, typer.Option(help="Screen the entry and play its trial locally first.")] = True,
    follow: Annotated[bool, typer.Option(help="Wait for the verdict.")] = True,
    sandbox: SandboxName = "auto",
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Check an entry here, submit it, and wait for its score."""
    with errors_reported(as_json):
        if not file.exists():
            raise CommandError(f"There is no file {file}.", "file")
        client = connected(competition, file)
        team = client.read("team/")
        if obstacle := team["obstacle"]:
            retry_after = obstacle.get("retry_after")
            if not (wait and retry_after):
                raise CommandError(obstacle["message"], obstacle["code"], Exit.NOT_NOW, retry_after)
        entry = _check_locally(client, file, problem, sandbox if check else None)
        description = {"method": method, "note": remark, "link": link}
        submission = _send(
            partial(client.send, entry, str(uuid.uuid4()), based_on or [], problem, description), wait
        )
        note(f"Sent to {client.competition} as submission {submission['id']}.")
        submission = _follow(client, submission) if follow else submission
        standing = _with_retries(lambda: client.read(f"teams/{team['id']}/"))["standing"]
    rank = standing and standing["rank"]
    lines = [outcome(submission), submission["verdict"], submission["set_aside"]]
    if rank and submission["score"] is not None:
        lines.append(f"{team['name']} is in place {rank}.")
    show(as_json, {**submission, "rank": rank}, *lines, submission["page_url"])
    raise typer.Exit(
        EXIT_OF_VERDICT.get(
            submission["status"], Exit.ENTRY_FAILED if has_bad_grade(submission) else Exit.DONE
        )
    )


def _check_locally(client: "Client", file: Path, problem: str, sandbox: str | None) -> "Entry":
    from challenges.contracts.entry import Entry
    from challenges.contracts.faults import EntryFault

    try:
        if IS_LIGHT:
            if sandbox:
                note("This client cannot check an entry here, so the server will.")
            return Entry.read(file)
        from podium.cli.team.check import read_and_check

        return read_and_check(file, client.read(""), sandbox, problem)
    except EntryFault as fault:
        message = f"Not sent: the entry fails the local check, which costs you nothing. {fault}"
        raise CommandError(message, "local_check", Exit.ENTRY_FAILED) from None


def _send(request: Callable[[], dict[str, Any]], wait: bool) -> dict[str, Any]:
    """Send the entry. The request has an idempotency key, so it is safe to repeat."""
    from podium.client import ApiError

    last_note = ""
    while True:
        try:
            return _with_retries(request)
        except ApiError as error:
            if not (wait and error.retry_after):
                raise
            if error.code != last_note:
                note(f"Waiting. {error}")
            last_note = error.code
            time.sleep(min(error.retry_after, MAX_SLEEP_SECONDS))


def _follow(client: "Client", submission: dict[str, Any]) -> dict[str, Any]:
    from podium.client import POLL_SECONDS, UNFINISHED

    number, last_note, pause = submission["id"], "", POLL_SECONDS
    try:
        while submission["status"] in UNFINISHED:
            if last_note != (last_note := stage(submission)):
                note(last_note)
            time.sleep(pause := min(pause * 1.1, MAX_POLL_SECONDS))
            submission = _with_retries(lambda: client.read(f"submissions/{number}/"))
    except KeyboardInterrupt:
        note(f"Submission {number} continues on the server. `{PROGRAM} status {number}` shows it.")
        raise
    return submission


def _with_retries(request: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Retry a request for a while, because a venue's network may drop or the server may restart."""
    from podium.client import ApiError

    deadline = None
    while True:
        try:
            return request()
        except ApiError as error:
            if not error.is_retryable or (deadline and time.monotonic() > deadline):
                raise
            if deadline is None:
                deadline = time.monotonic() + RETRY_SECONDS
                note("The server does not answer. Trying again.")
            time.sleep(1)
