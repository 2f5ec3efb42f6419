"""What the commands share: their common options, and how they stop on a mistake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

Data = Annotated[
    Path | None,
    typer.Option(
        "--data", envvar="PODIUM_DATA", metavar="DIR", help="The data folder.", show_default="podium-data"
    ),
]
SandboxName = Annotated[
    str,
    typer.Option(
        "--sandbox",
        envvar="PODIUM_SANDBOX",
        metavar="NAME",
        help="auto, bubblewrap, docker, or none to run entries unprotected.",
    ),
]
Preset = Annotated[
    str, typer.Argument(metavar="PRESET_OR_FILE", help="A preset such as frontier, or a TOML file.")
]


def stop(message: object, code: int = 2) -> NoReturn:
    typer.echo(str(message), err=True)
    raise typer.Exit(code)


@contextmanager
def mistakes_explained(*also: type[Exception]) -> Iterator[None]:
    """An error that the user can mend ends the command with its sentence, not with a traceback."""
    from sandboxing.contract import SandboxFailure
    from scoring.plugin import SettingsError

    mistakes: tuple[type[Exception], ...] = (SandboxFailure, SettingsError, *also)
    try:
        yield
    except mistakes as error:
        stop(error)
