"""`podium briefs` and `podium records`: import briefs and claims, and export the gallery."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.competition import find
from podium.cli.options import Data, stop, stop_on_errors

briefs_app = typer.Typer(help="Import briefs into a competition that takes claims.", no_args_is_help=True)
records_app = typer.Typer(help="Import claims, or export their gallery.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(briefs_app, name="briefs")
app.add_typer(records_app, name="records")


@briefs_app.command("import")
def import_briefs(
    slug: str,
    briefs: Annotated[Path, typer.Argument(help="A folder or a zip, with a challenge.json for each brief.")],
    data: Data = None,
) -> None:
    """Add briefs, or new versions of existing briefs."""
    competition = find(slug, data)
    from formats.lab.contracts.values import BriefError
    from formats.lab.services.briefs import add

    with stop_on_errors(BriefError):
        typer.echo(add(competition, briefs))


@records_app.command("import")
def import_claims(
    slug: str,
    team: Annotated[str, typer.Argument(help="The name of the team that made the claims.")],
    claims: Annotated[list[Path], typer.Argument(metavar="CLAIM...", help="Zips or folders.")],
    data: Data = None,
) -> None:
    """Add claims that were made elsewhere. Each is checked as an upload is, and starts unverified."""
    competition = find(slug, data)
    from challenges.contracts.faults import EntryRejected
    from challenges.contracts.submission_kind import Entry
    from competitions.refusal import Refusal
    from competitions.submissions import intake
    from formats.lab.contracts.challenge import ClaimChallenge

    if (challenge := competition.plugins.challenge_of(ClaimChallenge)) is None:
        stop(f"{competition} takes no claims.")
    if (entrant := competition.teams.filter(name__iexact=team, is_house=False).first()) is None:
        stop(f"There is no team {team!r}. Add it with `podium competition add-team`.")
    refused = 0
    for path in claims:
        try:
            submission = intake.import_entry(entrant, Entry.read(path))
        except (EntryRejected, Refusal) as refusal:
            typer.echo(f"{path} is refused. {refusal}", err=True)
            refused += 1
        else:
            remarks = submission.claim.as_value(challenge).remarks
            typer.echo(" ".join([f"{path} is claim {submission.number}, unverified.", *remarks]))
    raise typer.Exit(1 if refused else 0)


@records_app.command("export")
def export_gallery(slug: str, folder: Path, data: Data = None) -> None:
    """Write the gallery into a folder, as a static site."""
    competition = find(slug, data)
    from formats.lab.gallery_export import ExportError, export

    with stop_on_errors(ExportError):
        typer.echo(f"Exported {export(competition, folder)} claim(s). Open {folder / 'index.html'}.")
