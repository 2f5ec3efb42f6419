"""`podium pack`, `podium briefs` and `podium records`: making an entry, and moving claims in and out."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.competition import find
from podium.cli.options import Briefs, Data, mistakes_explained, stop

briefs_app = typer.Typer(help="Import briefs into a competition that takes claims.", no_args_is_help=True)
records_app = typer.Typer(help="Import records, or export their gallery.", no_args_is_help=True)


def pack(
    challenge: Annotated[str, typer.Argument(help="A challenge's name.")],
    folder: Annotated[Path, typer.Argument(help="The entry's files.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="FOLDER.zip by default.")] = None,
    briefs: Briefs = None,
) -> None:
    """Make a folder into a zip, with any hashes that it needs, if it passes the checks of an upload."""
    from challenges.claims.challenge import ClaimChallenge
    from challenges.claims.values import BriefError
    from challenges.faults import EntryRejected
    from competitions.plugins import CHALLENGES
    from podium.cli.local import shelf_of, warn_of

    with mistakes_explained(BriefError):
        played = CHALLENGES.load(challenge).configured({})
        if not folder.is_dir():
            stop(f"{folder} is not a folder.")
        try:
            played.entry.check(entry := played.entry.pack(folder))
            if isinstance(played, ClaimChallenge):
                warn_of(played.examine(entry, shelf_of(played, briefs)).claim)
                if left_out := _left_out(folder, entry.content):
                    typer.echo(f"Not listed, and so left out: {', '.join(left_out)}.", err=True)
        except EntryRejected as rejection:
            stop(rejection, code=1)
    try:
        (out := out or folder.resolve().with_name(entry.filename)).write_bytes(entry.content)
    except OSError as error:
        stop(f"Cannot write {out}: {error.strerror}.")
    typer.echo(f"Packed {out}.")


def _left_out(folder: Path, packed: bytes) -> list[str]:
    from challenges.archive import Archive, Bounds
    from challenges.submission import Entry

    unbounded = Bounds(files=10**6, unpacked_bytes=2**40)
    whole, taken = Archive(Entry.read(folder).content, unbounded), Archive(packed, unbounded)
    return [name for name in whole.names if not taken.find(name)]


@briefs_app.command("import")
def import_briefs(
    slug: str,
    briefs: Annotated[Path, typer.Argument(help="A folder or a zip, with a challenge.json for each brief.")],
    data: Data = None,
) -> None:
    """Add briefs, or new versions of them."""
    competition = find(slug, data)
    from challenges.claims.values import BriefError
    from competitions.services.briefs import add

    with mistakes_explained(BriefError):
        typer.echo(add(competition, briefs))


@records_app.command("import")
def import_records(
    slug: str,
    team: Annotated[str, typer.Argument(help="The name of their entrant's team.")],
    records: Annotated[list[Path], typer.Argument(metavar="RECORD...", help="Zips or folders.")],
    data: Data = None,
) -> None:
    """Add records that were made elsewhere. Each is checked as an upload is, and starts unverified."""
    competition = find(slug, data)
    from challenges.faults import EntryRejected
    from challenges.submission import Entry
    from competitions.services import submissions
    from competitions.services.refusal import Refusal

    if (challenge := competition.format.claim_challenge) is None:
        stop(f"{competition} takes no records.")
    if (entrant := competition.teams.filter(name__iexact=team, is_house=False).first()) is None:
        stop(f"There is no team {team!r}. Add it with `podium competition add-team`.")
    refused = 0
    for path in records:
        try:
            submission = submissions.import_entry(entrant, Entry.read(path))
        except (EntryRejected, Refusal) as refusal:
            typer.echo(f"{path} is refused. {refusal}", err=True)
            refused += 1
        else:
            remarks = submission.claim.as_value(challenge).remarks
            typer.echo(" ".join([f"{path} is record {submission.number}, unverified.", *remarks]))
    raise typer.Exit(1 if refused else 0)


@records_app.command("export")
def export_gallery(slug: str, folder: Path, data: Data = None) -> None:
    """Write the gallery into a folder, as a static site."""
    competition = find(slug, data)
    from leaderboards.export import ExportError, export

    with mistakes_explained(ExportError):
        typer.echo(f"Exported {export(competition, folder)} record(s). Open {folder / 'index.html'}.")
