"""`podium backup` and `podium restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import Data, existing, mistakes_explained, stop


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")], data: Data = None) -> None:
    """Save all records and files as they are at one moment. The server may be running.

    The backup holds every secret: hidden seeds, private entries and the secret key.
    """
    from podium.data import prepare

    if file.exists():
        stop(f"{file} exists already. Name a new file, so that no backup is lost.")
    with _explained():
        prepare(existing(data), may_migrate=False)
        from podium.backups import archive

        typer.echo(f"Wrote {file}. {archive.write(file)}")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup, from either mode.")],
    data: Data = None,
) -> None:
    """Put a backup into a new data folder, or in the scaled mode a new database, before its server starts."""
    from podium.data import locked, prepare

    with _explained():
        prepare(data)
        from podium.backups import archive

        try:
            with locked("server", wait=False):
                typer.echo(f"Restored. {archive.restore(file)}")
        except BlockingIOError:
            stop("A server is running on that data folder. Stop it first.")


@contextmanager
def _explained() -> Iterator[None]:
    from django.db import OperationalError

    from podium.data import SetupError

    with mistakes_explained(SetupError, OperationalError, OSError):
        yield
