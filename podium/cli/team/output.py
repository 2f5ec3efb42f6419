"""How a team's commands speak and end: in words or as JSON, and with a code that a script can act on."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, also for an error.")]
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
NEW_TOKEN = (
    "The server does not know this token, which may have been replaced: get a new one and log in again."
)


class Exit(IntEnum):
    DONE = 0
    ENTRY_FAILED = 1
    MISTAKE = 2
    SERVER_FAILED = 3
    NO_TOKEN = 4
    NOT_NOW = 5


EXIT_OF_CODE = {
    "entry_refused": Exit.ENTRY_FAILED,
    "too_large": Exit.ENTRY_FAILED,
    "already_submitted": Exit.ENTRY_FAILED,
    "unreachable": Exit.SERVER_FAILED,
    "not_podium": Exit.SERVER_FAILED,
    "wrong_competition": Exit.NO_TOKEN,
}
EXIT_OF_STATUS = {401: Exit.NO_TOKEN, 403: Exit.NOT_NOW, 429: Exit.NOT_NOW}


class Trouble(Exception):
    """Ends a command with one sentence."""

    def __init__(self, message: str, code: str, exit: Exit = Exit.MISTAKE, retry_after: int | None = None):
        super().__init__(message)
        self.code, self.exit, self.retry_after = code, exit, retry_after


def plain(text: object) -> str:
    """Text from a server may be a rival's, and must not steer the terminal."""
    return CONTROLS.sub("", str(text))


def say(text: object) -> None:
    typer.echo(plain(text))


def note(text: object) -> None:
    """Progress goes to standard error, so that JSON stays whole."""
    typer.echo(plain(text), err=True)


def emit(document: dict[str, Any], indent: int | None = 2) -> None:
    typer.echo(json.dumps({"version": 1, **document}, indent=indent))


@contextmanager
def explained(as_json: bool) -> Iterator[None]:
    from podium.client import ApiError

    try:
        yield
        return
    except Trouble as raised:
        trouble = raised
    except ApiError as error:
        other = Exit.SERVER_FAILED if error.status >= 500 else Exit.MISTAKE
        exit = EXIT_OF_CODE.get(error.code) or EXIT_OF_STATUS.get(error.status, other)
        message = NEW_TOKEN if error.code == "invalid_token" else str(error)
        trouble = Trouble(message, error.code, exit, error.retry_after)
    except BrokenPipeError:  # as with `| head`, which Typer ends quietly
        raise
    except OSError as error:
        trouble = Trouble(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.", "file")
    if as_json:
        emit({"error": {"code": trouble.code, "message": str(trouble), "retry_after": trouble.retry_after}})
    else:
        note(trouble)
    raise typer.Exit(trouble.exit)
