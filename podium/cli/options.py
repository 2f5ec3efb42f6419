"""Options and error handling that the commands share."""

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
SANDBOX_HELP = "auto, bubblewrap, docker, or none to run entries unprotected."
SandboxName = Annotated[
    str, typer.Option("--sandbox", envvar="PODIUM_SANDBOX", metavar="NAME", help=SANDBOX_HELP)
]
ChallengeName = Annotated[str, typer.Argument(help="A challenge's name.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Briefs = Annotated[
    Path | None, typer.Option(metavar="PATH", help="A folder or zip of briefs. Default: the challenge's own.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]
PRESET_HELP = "A preset such as frontier, a TOML file, or an exported zip."
Preset = Annotated[str, typer.Argument(metavar="PRESET_OR_FILE", help=PRESET_HELP)]


class Stop(typer.Exit):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(code)
        self.message = message


def stop(message: object, code: int = 2) -> NoReturn:
    typer.echo(str(message), err=True)
    raise Stop(str(message), code)


def require_data(data: Path | None) -> Path | None:
    """Return `data`, but stop if it holds no database. For commands that must not create a data folder."""
    from podium.data import exists, folder_path

    if not exists(data):
        stop(f"There is no Podium data in {data or folder_path()}. Name the folder with --data.")
    return data


def read_requirements(path: Path | None) -> str:
    from challenges.files.documents import DocumentError, text_of

    with stop_on_os_error(f"read {path}"), stop_on_errors(DocumentError):
        return text_of(str(path), path.read_bytes()) if path else ""


def settings_of(pairs: list[str] | None) -> dict[str, Any]:
    import tomllib

    settings = {}
    for pair in pairs or ():
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            stop(f"--set takes KEY=VALUE, not {pair!r}.")
        try:
            settings[key] = tomllib.loads(f"value = {value}")["value"]
        except (ValueError, RecursionError):  # a value that is not valid TOML is taken as plain text
            settings[key] = value
    return settings


@contextmanager
def stop_on_errors(*also: type[Exception]) -> Iterator[None]:
    """End the command with a message, not a traceback, on an error that the user can fix."""
    from sandboxing.contract import SandboxFailure
    from scoring.plugin import SettingsError

    mistakes: tuple[type[Exception], ...] = (SandboxFailure, SettingsError, *also)
    try:
        yield
    except mistakes as error:
        stop(error)


@contextmanager
def stop_on_os_error(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        stop(f"Cannot {action}: {error.strerror}.")
