"""`podium backup` and `podium restore`."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import Data, require_data, stop, stop_on_errors


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")], data: Data = None) -> None:
    """Save a snapshot of the database and all files. The server may be running.

    The backup holds every secret: hidden seeds, private entries and the secret key.
    """
    from django.db import OperationalError

    from podium.data import SetupError, prepare

    if file.exists():
        stop(f"{file} exists already. Name a new file, so that no backup is lost.")
    with stop_on_errors(SetupError, OperationalError, OSError):
        prepare(require_data(data), may_migrate=False)
        from podium.backups import archive

        typer.echo(f"Wrote {file}. {archive.write(file)}")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The backup zip to restore.")],
    data: Data = None,
) -> None:
    """Restore a backup into a new data folder (scaled mode: a new database), before starting the server."""
    from django.db import OperationalError

    from podium.data import SetupError, locked, prepare

    with stop_on_errors(SetupError, OperationalError, OSError):
        prepare(data)
        from podium.backups import archive

        try:
            with locked("server", wait=False):
                typer.echo(f"Restored. {archive.restore(file)}")
        except BlockingIOError:
            stop("A server is running on that data folder. Stop it first.")
