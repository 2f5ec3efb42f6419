"""The data folder, which holds all that a server stores, and starting Django on it."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEFAULT = "podium-data"
DATABASE = "podium.sqlite3"


class SetupError(Exception):
    """The server cannot start as asked. The text says what to do."""


def folder() -> Path:
    path = Path(os.environ.get("PODIUM_DATA") or DEFAULT).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The folder may be an old one that others can enter, so what goes into it is private by itself.
        for name in ("files", "broker"):
            (path / name).mkdir(mode=0o700, exist_ok=True)
        if not (path / DATABASE).exists():
            (path / DATABASE).touch(mode=0o600)
    except OSError as error:
        raise SetupError(f"Cannot use {path} as the data folder: {error.strerror}.") from None
    return path


@contextmanager
def locked(name: str, *, wait: bool) -> Iterator[None]:
    """Hold a lock of the data folder. Without `wait`, raises BlockingIOError if it is taken."""
    try:
        file = (folder() / f"{name}.lock").open("w")
    except OSError as error:
        raise SetupError(f"Cannot write to the data folder {folder()}: {error.strerror}.") from None
    with file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def secret_key() -> str:
    path = folder() / "secret-key"
    with locked("secret-key", wait=True):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "podium.settings"
    try:
        django.setup()
    except ValueError as error:
        raise SetupError(f"A PODIUM_* variable has a value that cannot be used: {error}.") from error


def prepare(data: Path | None) -> None:
    """Start Django on that folder, or the usual one, and create or upgrade its database."""
    from django.core.management import call_command

    if data:
        os.environ["PODIUM_DATA"] = str(data)
    os.environ["PODIUM_DATA"] = str(folder())  # absolute, for the processes that this one starts
    start_django()
    with locked("migrate", wait=True):
        call_command("migrate", verbosity=0, skip_checks=True)


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    start_django()
    execute_from_command_line(["podium manage", *arguments])
