"""A board as the public sees it. The page, the API and the socket all show this one document."""

from typing import Any

from django.http import Http404
from django.utils import timezone

from competitions import disclosure
from competitions.models import Competition, Phase, Submission
from leaderboards import keeper
from leaderboards.models import Board
from scoring.board import Table

PAGE_ROWS = 50
LATEST = 6


def chosen_phase(competition: Competition, slug: str | None) -> Phase:
    """The phase of that name, or the current one."""
    if not slug:
        return competition.current_phase(timezone.now())
    for phase in competition.phases.all():
        if phase.slug == slug:
            return phase
    raise Http404


def snapshot(phase: Phase, page: int = 1) -> dict[str, Any]:
    """A page of each table. A change made while it is read has a higher number, and so is sent again."""
    competition, chosen = phase.competition, phase.competition.format
    board = Board.objects.filter(phase=phase).first() or Board(phase=phase)
    latest = disclosure.submissions(disclosure.VISITOR, competition).filter(phase=phase)[:LATEST]
    return {
        "number": board.version,
        "competition": competition.slug,
        "phase": phase.slug,
        "page": page,
        "stale": board.is_stale,
        "evaluating": phase.submissions.filter(status__in=Submission.UNFINISHED).count(),
        "headlines": [
            {"key": column.key, "label": column.label, "value": board.summary.get(column.key)}
            for column in chosen.scoring.headlines(chosen.measures)
        ],
        "tables": {
            table.key: _table(board, phase, table, page) for table in chosen.scoring.tables(chosen.measures)
        },
        "latest": [
            {"submission": shown.number, "team": shown.team, "score": shown.score, "points": shown.points}
            for shown in disclosure.show(disclosure.VISITOR, list(latest))
            if not shown.set_aside
        ],
    }


def _table(board: Board, phase: Phase, table: Table, page: int) -> dict[str, Any]:
    everything = board.rows.filter(table=table.key)
    start = (page - 1) * PAGE_ROWS
    rows = list(everything.select_related("team")[start : start + PAGE_ROWS])
    return {
        "title": table.title,
        "columns": [{"key": column.key, "label": column.label} for column in table.columns],
        "count": everything.count(),
        "rows": [
            {**cells, "rank": start + index, "team": row.team.name, "submission": row.submission}
            for index, (row, cells) in enumerate(zip(rows, keeper.shown_cells(phase, rows), strict=True), 1)
        ],
    }
