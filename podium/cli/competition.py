"""`podium competition`: set up a competition without the admin."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.options import Data, Preset, read_requirements, require_data, stop, stop_on_errors
from podium.cli.roster import import_roster

if TYPE_CHECKING:
    from competitions.models import Competition

app = typer.Typer(help="Import or export a competition, or add teams and files to one.", no_args_is_help=True)


@app.command("import")
def import_(
    preset: Preset,
    slug: Annotated[str | None, typer.Option(help="The name in URLs. Default: the file's slug.")] = None,
    problem: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PACKAGE", help="A problem package to use, as a folder or zip. May be repeated."
        ),
    ] = None,
    requirements: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Python packages to run with, in place of an image.")
    ] = None,
    more: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    data: Data = None,
) -> None:
    """Create a competition from a preset, a file, an export or a bundle. Creates any missing data folder."""
    from competitions.setup.competition_file import Definition

    with stop_on_errors():
        definition = Definition.load(preset)
        definition.slug = slug or definition.slug
        if more and not problem:
            stop(f"To use {more[0]} as a problem, put --problem before it.")
        if packages := [*(problem or ()), *(more or ())]:
            definition.use_packages([(str(each), each) for each in packages])
        if requirements:
            definition.use_requirements(read_requirements(requirements))
        _prepare(data)
        from competitions import audit
        from competitions.setup.checklist import run_references
        from competitions.setup.definitions import cautions, create_competition

        competition = create_competition(definition)
        audit.note(competition.pk, audit.SHELL, f"Made the competition from {Path(preset).name}.")
        for note in definition.notes:
            audit.note(competition.pk, audit.SHELL, note)
        if any(each.package or each.datasets for each in definition.problems):
            run_references(competition)
    typer.echo(f"Imported {competition.title} as {competition.slug}.")
    for each in definition.problems if packages else ():
        typer.echo(f"  {each.slug}  {each.package}")
    for note in definition.notes:
        typer.echo(f"  {note}")
    for caution in cautions(competition):
        typer.echo(caution, err=True)


@app.command()
def export(
    slug: str,
    seeds: Annotated[bool, typer.Option("--seeds", help="Include the hidden seeds.")] = False,
    zip_file: Annotated[
        Path | None, typer.Option("--zip", metavar="FILE", help="Write a zip that includes its files.")
    ] = None,
    data: Data = None,
) -> None:
    """Print a competition's settings as TOML, which `import` can read."""
    competition = find(slug, data)
    from competitions.setup import exports

    with stop_on_errors(OSError):
        if zip_file:
            zip_file.write_bytes(exports.export_zip(competition, with_seeds=seeds))
            return
        definition = exports.export(competition, with_seeds=seeds)
    typer.echo(definition.to_toml().encode(), nl=False)
    has_datasets = any(each.datasets for each in definition.problems)
    if has_datasets or definition.briefs or any(phase.cases for phase in definition.phases):
        typer.echo(
            "An import also needs its cases, briefs or datasets. Use --zip FILE to export them too.", err=True
        )


@app.command()
def add_team(slug: str, name: str, data: Data = None) -> None:
    """Add a team and print its token. The token is shown only this once."""
    competition = find(slug, data)
    from django.core.exceptions import ValidationError

    from competitions import audit
    from competitions.teams.registration import create_team

    try:
        team, token = create_team(competition, name)
    except ValidationError as error:
        stop(f"The team was not added. {' '.join(error.messages)}")
    audit.note(competition.pk, audit.SHELL, f"Added the team {team}.")
    typer.echo(token)


app.command()(import_roster)


def _prepare(data: Data) -> None:
    from podium.data import SetupError, prepare

    with stop_on_errors(SetupError):
        prepare(data)


def find(slug: str, data: Data) -> "Competition":
    _prepare(require_data(data))
    from competitions.models import Competition

    known = Competition.objects.in_bulk(field_name="slug")
    if slug not in known:
        stop(f"There is no competition {slug!r} in this data folder. It has: {', '.join(known) or 'none'}.")
    return known[slug]
