"""Keeps each phase's board equal to what the ledger gives. `competitions.boards` says when it is called."""

import hashlib
import logging
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Min

from competitions.models import Ledger, Phase, Submission
from leaderboards.models import Board, Row
from scoring import board as values
from scoring import ledger
from scoring.contract import RESULTS
from scoring.plugin import SettingsError
from scoring.values import Status

logger = logging.getLogger(__name__)


def refresh(phase: Phase) -> None:
    board, _ = Board.objects.get_or_create(phase=phase)
    board.phase = phase
    try:
        with transaction.atomic():
            _catch_up(board)
        board.is_stale = False
    except Exception:  # a scoring's bug must not cost the result that is being recorded
        logger.exception("The board of %s could not be brought up to date.", phase.competition)
        board.refresh_from_db()
        board.is_stale = True
    board.version += 1
    board.save()


def recompute(phase: Phase) -> values.Board:
    """The board from the ledger alone."""
    chosen = phase.competition.format
    return chosen.scoring.tally(_results(phase), _rulings(phase), chosen.measures)


def cells(submissions: Sequence[Submission]) -> dict[int, Mapping[str, values.Cell]]:
    found: dict[int, Mapping[str, values.Cell]] = {}
    for phase in {submission.phase for submission in submissions}:
        by_number = {each.number: each.pk for each in submissions if each.phase_id == phase.pk}
        rows = list(Row.objects.filter(board_id=phase.pk, table=RESULTS, key__in=by_number))
        for row, shown in zip(rows, shown_cells(phase, rows), strict=True):
            found[by_number[row.key]] = shown
    return found


def shown_cells(phase: Phase, rows: Sequence[Row]) -> list[dict[str, values.Cell]]:
    """Each row's cells, and whether an unfinished submission could still change them."""
    unfinished = phase.submissions.filter(status__in=Submission.UNDECIDED)
    oldest = unfinished.aggregate(number=Min("number"))["number"] if rows else None
    try:
        scoring = phase.competition.format.scoring if oldest else None
    except SettingsError:
        scoring = None
    return [
        {
            **row.cells,
            "provisional": bool(scoring and oldest and scoring.is_provisional(row.as_value(), oldest)),
        }
        for row in rows
    ]


class _StoredBoard(values.Board):
    """Fetches only the rows that the scoring asks for. Those that it puts stay in `rows`."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.summary = dict(board.summary)
        self._stored = board.rows

    def get(self, table: str, key: int) -> values.Row | None:
        if changed := super().get(table, key):
            return changed
        stored = self._stored.filter(table=table, key=key).first()
        return stored.as_value() if stored else None


def _catch_up(board: Board) -> None:
    """Count the new results, or all of them again if a ruling, the order or the method calls for that."""
    phase, chosen = board.phase, board.phase.competition.format
    scoring = chosen.scoring
    method = hashlib.sha256(repr((scoring, scoring.version, chosen.measures)).encode()).hexdigest()
    rulings = _rulings(phase)
    new = scoring.in_order(_results(phase, after=board.counted), rulings)
    sheet: values.Board = _StoredBoard(board)
    if (
        method != board.method
        or any(ruling.number > board.counted for ruling in rulings)
        or (new and list(scoring.place(new[0])) < board.last_place)
    ):
        board.rows.all().delete()
        board.last_place, sheet = [], values.Board()
        new = scoring.in_order(_results(phase), rulings)
    for result in new:
        scoring.count(sheet, result, chosen.measures)
        board.last_place = list(scoring.place(result))
    Row.objects.bulk_create(
        (Row.of(board, row) for row in sheet.rows.values()),
        update_conflicts=True,
        unique_fields=["board", "table", "key"],
        update_fields=["team", "submission", "order", "sort_key", "cells", "memory"],
    )
    board.summary, board.method = sheet.summary, method
    board.counted = Ledger.objects.get(pk=phase.competition_id).records
    board.save()  # here, so that a summary that cannot be stored is the scoring's failure


def _results(phase: Phase, after: int = 0) -> list[ledger.Result]:
    results = phase.competition.results.filter(number__gt=after, phase=phase, status=Status.SUCCEEDED)
    return [result.as_value() for result in results]


def _rulings(phase: Phase) -> list[ledger.Ruling]:
    return [ruling.as_value() for ruling in phase.competition.rulings.select_related("result")]
