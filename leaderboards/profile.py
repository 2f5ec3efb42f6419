"""A team as the public sees it in one phase. Its page and the API show this one document."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from competitions import disclosure
from competitions.models import Phase, Result, Seat, Submission, Team
from competitions.models.competition import SEEN_BY_OWNER
from competitions.models.ledger import results_in, rulings_on
from leaderboards.models import Row
from leaderboards.places import official_place
from scoring.board import Cell
from scoring.contract import HISTORY
from scoring.placing import head_to_head


def profile(viewer: disclosure.Viewer, phase: Phase, team: Team) -> dict[str, Any]:
    own = Seat.objects.filter(submission__team=team, run__match__isnull=False).values("run__match")
    results = list(results_in(phase, is_public=True).filter(match__in=own))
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


def movements(phase: Phase, match: int, teams: Sequence[int]) -> dict[int, dict[str, Cell]]:
    """What the history says of each of these teams after the match."""
    rows = Row.objects.filter(board_id=phase.pk, table=HISTORY, team__in=teams).order_by()
    return {team: cells for team, cells in rows.values_list("team", "cells") if cells.get("match") == match}


def _history(
    phase: Phase, team: Team, results: Sequence[Result], versions: dict[int, int]
) -> dict[str, Any] | None:
    if (column := phase.competition.plugins.scoring.history()) is None:
        return None
    times = {result.match: result.recorded_at for result in reversed(results)}
    rows = Row.objects.filter(board_id=phase.pk, table=HISTORY, team=team).values_list("submission", "cells")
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


def _head_to_head(phase: Phase, team: Team, results: Sequence[Result]) -> list[dict[str, Any]]:
    """The rivals that it has met most come first."""
    chosen = phase.competition.plugins
    counted = chosen.scoring.in_order((result.as_value() for result in results), rulings_on(phase))
    measures = chosen.measures
    records = head_to_head(team.pk, (measures.placing(each.problem).finishers(each) for each in counted))
    rivals = Team.objects.in_bulk(records)
    rows: list[dict[str, Any]] = [
        {
            "team": rivals[rival].name,
            "team_id": rival,
            "house": rivals[rival].is_house,
            "ahead": record["ahead"],
            "drawn": record["drawn"],
            "behind": record["behind"],
        }
        for rival, record in records.items()
    ]
    return sorted(rows, key=lambda row: (-row["ahead"] - row["drawn"] - row["behind"], row["team_id"]))
