"""Output and exit codes of the team commands, as text or as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, Any
from zipimport import zipimporter

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, also for an error.")]
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
NEW_TOKEN = "This token is unknown, and may have been replaced: get a new one and log in again."
IS_LIGHT = isinstance(__spec__.loader, zipimporter)  # this is podium.pyz
PROGRAM = "python podium.pyz" if IS_LIGHT else "podium"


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


class CommandError(Exception):
    """An error that ends a command with a one-sentence message."""

    def __init__(self, message: str, code: str, exit: Exit = Exit.MISTAKE, retry_after: int | None = None):
        super().__init__(message)
        self.code, self.exit, self.retry_after = code, exit, retry_after


def plain(text: object) -> str:
    """Strip control characters, so that a rival's text from the server cannot control the terminal."""
    return CONTROL_CHARACTERS.sub("", str(text))


def note(text: object) -> None:
    """Print progress to stderr, so that stdout stays valid JSON."""
    typer.echo(plain(text), err=True)


def emit(document: dict[str, Any], indent: int | None = 2) -> None:
    typer.echo(json.dumps({"version": 1, **document}, indent=indent))


def show(as_json: bool, document: dict[str, Any], *lines: str | None) -> None:
    """Print a command's result: the document as JSON, or else the lines that are not empty."""
    if as_json:
        emit(document)
    else:
        typer.echo(plain("\n".join(filter(None, lines))))


@contextmanager
def errors_reported(as_json: bool) -> Iterator[None]:
    from podium.client import ApiError

    try:
        yield
        return
    except CommandError as raised:
        failure = raised
    except ApiError as error:
        other = Exit.SERVER_FAILED if error.status >= 500 else Exit.MISTAKE
        exit = EXIT_OF_CODE.get(error.code) or EXIT_OF_STATUS.get(error.status, other)
        message = NEW_TOKEN if error.code == "invalid_token" and "not known" in str(error) else str(error)
        failure = CommandError(message, error.code, exit, error.retry_after)
    except BrokenPipeError:  # as with `| head`, which Typer ends quietly
        raise
    except OSError as error:
        failure = CommandError(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.", "file")
    if as_json:
        emit({"error": {"code": failure.code, "message": str(failure), "retry_after": failure.retry_after}})
    else:
        note(failure)
    raise typer.Exit(failure.exit)
