"""Bringing a competition's teams in line with a roster. No team is ever removed."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from django.db import transaction

from competitions.models import Competition, Ledger, Team
from competitions.roster import Line, name_key
from competitions.services import teams


class Step(NamedTuple):
    team: Team  # as it will be
    change: Literal["new", "updated", "unchanged"]


def steps(competition: Competition, lines: Iterable[Line]) -> list[Step]:
    """It saves nothing."""
    known = {name_key(team.name): team for team in competition.teams.order_by("-is_house")}
    planned = []
    for line in lines:
        team = known.get(name_key(line.name)) or Team(competition=competition, name=line.name)
        before = team.affiliation, team.people.splitlines()
        if not team.is_house:
            team.affiliation = team.affiliation if line.affiliation is None else line.affiliation
            team.people = team.people if line.people is None else "\n".join(line.people)
        is_same = before == (team.affiliation, team.people.splitlines())
        planned.append(Step(team, "new" if not team.pk else "unchanged" if is_same else "updated"))
    return planned


@transaction.atomic
def carry_out(competition: Competition, lines: Iterable[Line]) -> tuple[list[tuple[Team, str]], int]:
    """The new teams with their tokens, and how many were updated."""
    Ledger.lock(competition.pk)
    planned = [step for step in steps(competition, lines) if step.change != "unchanged"]
    for step in planned:
        step.team.save()
    new = [(step.team, teams.issue_token(step.team)) for step in planned if step.change == "new"]
    return new, len(planned) - len(new)
