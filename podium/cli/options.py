"""What the commands share: their common options, and how they stop on a mistake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NoReturn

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
Briefs = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="A folder or a zip of briefs. The challenge's own by default."),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]
Preset = Annotated[
    str,
    typer.Argument(
        metavar="PRESET_OR_FILE", help="A preset such as frontier, a TOML file, or an exported zip."
    ),
]


def stop(message: object, code: int = 2) -> NoReturn:
    typer.echo(str(message), err=True)
    raise typer.Exit(code)


def existing(data: Path | None) -> Path | None:
    """For a command that should not make a data folder where there is none."""
    from podium.data import exists, named

    if not exists(data):
        stop(f"There is no Podium data in {data or named()}. Name the folder with --data.")
    return data


def settings_of(pairs: list[str] | None) -> dict[str, Any]:
    import tomllib

    settings = {}
    for pair in pairs or ():
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            stop(f"--set takes KEY=VALUE, not {pair!r}.")
        try:
            settings[key] = tomllib.loads(f"value = {value}")["value"]
        except (ValueError, RecursionError):  # what is not TOML is text that needs no quotes
            settings[key] = value
    return settings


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
