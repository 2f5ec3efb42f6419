"""Adds and updates a competition's teams from a roster. No team is ever removed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction

from competitions.models import Competition, Ledger, Team
from competitions.teams import tokens
from competitions.teams.names import TeamNames, name_key
from competitions.teams.rosters.parsing import MAX_FINDINGS, ListedTeam
from competitions.teams.rosters.reading import RosterError


class Step(NamedTuple):
    listed: ListedTeam
    team: Team  # as it will be
    change: Literal["new", "updated", "unchanged"]
    token: str | None = None  # of a team that has just been added


def steps(competition: Competition, listed: Iterable[ListedTeam]) -> list[Step]:
    """Return what an import would do, without saving. Raises RosterError if a new team is not valid."""
    known = {name_key(str(team)): team for team in competition.teams.all()}
    names, planned, findings = TeamNames(map(str, known.values())), [], []
    for each in listed:
        team = known.get(name_key(each.name)) or Team(competition=competition, name=each.name)
        before = team.affiliation, team.people.splitlines()
        if not team.is_house:
            team.affiliation = team.affiliation if each.affiliation is None else each.affiliation
            team.people = team.people if each.members is None else "\n".join(map(str, each.members))
        is_same = before == (team.affiliation, team.people.splitlines())
        planned.append(Step(each, team, "new" if not team.pk else "unchanged" if is_same else "updated"))
        if team.merged_into:
            findings.append(
                f"Row {each.row}: {team} was merged into {team.merged_into}. List its members there."
            )
        if not team.pk:
            if objection := names.objection_to(team.name) or _invalid_field(team):
                findings.append(f"Row {each.row}: {objection}")
            names.add(team.name)
    if findings:
        raise RosterError(*findings[:MAX_FINDINGS])
    return planned


def _invalid_field(team: Team) -> str:
    try:
        team.clean_fields(exclude=["competition"])
    except ValidationError as error:
        return " ".join(error.messages)
    return ""


@transaction.atomic
def import_teams(competition: Competition, listed: Iterable[ListedTeam]) -> list[Step]:
    """Import all the teams, or none. Raises RosterError."""
    Ledger.lock(competition.pk)
    done = []
    for step in steps(competition, listed):
        if step.change != "unchanged":
            step.team.save()
        done.append(step._replace(token=tokens.issue_token(step.team)) if step.change == "new" else step)
    return done


def counts(planned: Sequence[Step]) -> Counter[str]:
    return Counter(step.change for step in planned)


def summary(done: Sequence[Step]) -> str:
    return f"Imported a roster. New teams: {counts(done)['new']}. Updated: {counts(done)['updated']}."
