"""A team's public profile in one phase, which both its page and the API show."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from competitions import disclosure
from competitions.models import Phase, Result, Seat, Submission, Team
from competitions.models.ledger_queries import results_in, rulings_on
from competitions.models.phase import SEEN_BY_OWNER
from leaderboards.models import Row
from leaderboards.places import official_place
from scoring.board import Cell
from scoring.contract import HISTORY
from scoring.placing import head_to_head

Data = dict[str, Any]


def profile(viewer: disclosure.Viewer, phase: Phase, team: Team) -> Data:
    own = Seat.objects.filter(
        submission__team=team, run__match__isnull=False, run__is_superseded=False
    ).values("run__match")
    played = results_in(phase, is_public=True).filter(match__isnull=False, match__in=own).order_by()
    results = sorted(played, key=lambda result: result.number)  # in SQL, SQLite would read the whole ledger
    passed = team.submissions.filter(status=Submission.Status.SUCCEEDED).order_by("number")
    if not viewer.is_organizer:
        passed = passed.filter(SEEN_BY_OWNER if viewer.team == team else Submission.PUBLISHED)
    versions = {number: index for index, number in enumerate(passed.values_list("number", flat=True), 1)}
    return {
        "id": team.pk,
        "name": team.name,
        "house": team.is_house,
        "phase": phase.slug,
        "active_submission": disclosure.active_entry(viewer, phase, team),
        "versions": [{"version": index, "submission": number} for number, index in versions.items()],
        "standing": official_place(phase, team),
        "history": _history(phase, team, results, versions),
        "head_to_head": _head_to_head(phase, team, results),
    }


def history_after_match(phase: Phase, match: int, teams: Sequence[int]) -> dict[int, dict[str, Cell]]:
    """Return each team's cells in the history table after the match."""
    rows = Row.objects.public(phase).filter(table=HISTORY, team__in=teams).order_by()
    return {team: cells for team, cells in rows.values_list("team", "cells") if cells.get("match") == match}


def _history(phase: Phase, team: Team, results: list[Result], versions: dict[int, int]) -> Data | None:
    if (column := phase.plugins.scoring.history()) is None:
        return None
    times = {result.match: result.recorded_at for result in reversed(results)}
    rows = Row.objects.public(phase).filter(table=HISTORY, team=team).values_list("submission", "cells")
    points = [
        {
            "value": cells[column.key],
            "match": cells.get("match"),
            "at": times.get(cells.get("match")),
            "submission": submission,
            "version": versions.get(submission),
        }
        for submission, cells in rows
    ]
    return {**asdict(column), "points": points}


def _head_to_head(phase: Phase, team: Team, results: Sequence[Result]) -> list[Data]:
    """Return the team's tally against each rival, the most often met first."""
    plugins = phase.plugins
    counted = plugins.scoring.in_order((result.as_value() for result in results), rulings_on(phase))
    measures = plugins.measures
    tallies = head_to_head(team.pk, (measures.placing(each.problem).finishers(each) for each in counted))
    rows: list[Data] = [
        {"team": rival.name, "team_id": pk, "house": rival.is_house}
        | {outcome: tallies[pk][outcome] for outcome in ("ahead", "drawn", "behind")}
        for pk, rival in Team.objects.in_bulk(tallies).items()
    ]
    return sorted(rows, key=lambda row: (-row["ahead"] - row["drawn"] - row["behind"], row["team_id"]))
