"""`podium pack`: make a folder into an entry."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import Briefs, mistakes_explained, stop


def pack(
    challenge: Annotated[str, typer.Argument(help="A challenge's name.")],
    folder: Annotated[Path, typer.Argument(help="The entry's files.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="FOLDER.zip by default.")] = None,
    briefs: Briefs = None,
) -> None:
    """Make a folder into a zip, with any hashes that it needs, if it passes the checks of an upload."""
    from challenges.contracts.faults import EntryRejected
    from competitions.plugins.registry import CHALLENGES
    from podium.cli.local_runner import runner_for

    with mistakes_explained():
        runner = runner_for(played := CHALLENGES.load(challenge).configured({}))
    with mistakes_explained(*runner.errors):
        if not folder.is_dir():
            stop(f"{folder} is not a folder.")
        try:
            played.entry.check(entry := played.entry.pack(folder))
            runner.check_packed(played, entry, folder, briefs)
        except EntryRejected as rejection:
            stop(rejection, code=1)
    try:
        (out := out or folder.resolve().with_name(entry.filename)).write_bytes(entry.content)
    except OSError as error:
        stop(f"Cannot write {out}: {error.strerror}.")
    typer.echo(f"Packed {out}.")
