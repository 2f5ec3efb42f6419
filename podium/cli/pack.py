"""`podium pack`: make a folder into an entry."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import Briefs, ChallengeName, stop, stop_on_errors, stop_on_os_error


def pack(
    challenge: ChallengeName,
    folder: Annotated[Path, typer.Argument(help="The entry's files.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Default: FOLDER.zip.")] = None,
    briefs: Briefs = None,
) -> None:
    """Zip a folder into an entry, adding any hashes that it needs. Runs the same checks as an upload."""
    from challenges.contracts.faults import EntryRejected
    from competitions.plugins.registry import CHALLENGES
    from podium.cli.local_runner import runner_for

    with stop_on_errors():
        runner = runner_for(plugin := CHALLENGES.load(challenge).configured({}))
    with stop_on_errors(*runner.errors):
        if not folder.is_dir():
            stop(f"{folder} is not a folder.")
        try:
            plugin.entry.check(entry := plugin.entry.pack(folder))
            runner.check_packed(plugin, entry, folder, briefs)
        except EntryRejected as rejection:
            stop(rejection, code=1)
    out = out or folder.resolve().with_name(entry.filename)
    with stop_on_os_error(f"write {out}"):
        out.write_bytes(entry.content)
    typer.echo(f"Packed {out}.")
