"""`podium competition import-roster`: adding and updating teams from a spreadsheet."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import Data, JsonFlag, stop, stop_on_os_error

if TYPE_CHECKING:
    from competitions.teams.rosters.columns import Role
    from competitions.teams.rosters.importing import Step
    from competitions.teams.rosters.reading import Table


def import_roster(
    slug: str,
    file: Annotated[Path, typer.Argument(help="A CSV or .xlsx file.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the result, and change nothing.")] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a CSV file that is not Unicode, such as cp1250.")
    ] = None,
    as_json: JsonFlag = False,
    data: Data = None,
) -> None:
    """Add and update teams from a roster, and print the new teams' tokens. No team is removed."""
    from podium.cli.competition import find

    competition = find(slug, data)
    from django.db import transaction

    from competitions import audit
    from competitions.teams.rosters import importing
    from competitions.teams.rosters.columns import guess_roles
    from competitions.teams.rosters.parsing import read_teams
    from competitions.teams.rosters.reading import RosterError

    table = _open(file, encoding)
    roles = guess_roles(table.header, table.values)
    try:
        listed = read_teams(table, roles, competition.team_size)
        if dry_run:
            steps = importing.steps(competition, listed)
        elif not (encoding or table.is_unicode):
            raise RosterError(
                f"The file is not Unicode, and {table.encoding} is only a guess. Check the names with "
                f"--dry-run, then import with --encoding {table.encoding} or the right encoding."
            )
        else:
            with transaction.atomic():
                steps = importing.import_teams(competition, listed)
                audit.note(competition.pk, audit.SHELL, importing.summary(steps))
    except RosterError as error:
        stop("\n".join([*_describe_reading(table, roles), "", *error.args, "Nothing was changed."]))
    if as_json:
        typer.echo(json.dumps(_document(table, roles, steps, dry_run=dry_run), indent=2))
        return
    last = "This was a dry run. Nothing was changed." if dry_run else importing.summary(steps)
    typer.echo("\n".join([*_describe_reading(table, roles), "", *map(_describe_step, steps), "", last]))


def _open(file: Path, encoding: str | None) -> "Table":
    from competitions.teams.rosters.reading import MAX_BYTES, EncodingError, RosterError, open_table

    try:
        with stop_on_os_error(f"read {file}"), file.open("rb") as opened:
            return open_table(opened.read(MAX_BYTES + 1), encoding)
    except EncodingError as error:
        stop(f"{error} For example: --encoding cp1250, cp1251 or gbk.")
    except RosterError as error:
        stop(error)


def _describe_reading(table: "Table", roles: Sequence["Role"]) -> list[str]:
    source = f"Encoding: {table.encoding}" if table.encoding else f"Sheet: {table.sheet!r}"
    if not table.is_unicode:
        source += " (if a name has wrong letters, choose another with --encoding)"
    columns = enumerate(zip(table.header, roles, strict=True), 1)
    return [source, *(f"Column {number}, {header!r}: {role}" for number, (header, role) in columns)]


def _describe_step(step: "Step") -> str:
    team = step.team
    title = f"{team.name} ({team.affiliation})" if team.affiliation else team.name
    details = [*team.people.splitlines(), *([f"Token: {step.token}"] if step.token else [])]
    return "\n    ".join([f"{step.change.capitalize()}: {title}", *details])


def _document(table: "Table", roles: Sequence["Role"], steps: Sequence["Step"], *, dry_run: bool) -> Any:
    return {
        "version": 1,
        "dry_run": dry_run,
        "encoding": table.encoding,
        "sheet": table.sheet,
        "columns": [
            {"header": header, "read_as": role.content, "member": role.member or None}
            for header, role in zip(table.header, roles, strict=True)
        ],
        "teams": [
            {
                "name": step.team.name,
                "affiliation": step.team.affiliation,
                "members": [person._asdict() for person in step.listed.members or ()],
                "change": step.change,
                "token": step.token,
            }
            for step in steps
        ],
    }
