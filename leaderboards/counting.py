"""Counts the ledger into a tally: only the new results if that is enough, or else all of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.db.models import Max, QuerySet

from challenges.files.cache import digest_of
from competitions import extensions
from competitions.models import Ledger, Phase, Result
from competitions.models.ledger import result_values
from competitions.models.ledger_queries import is_ruled_after, results_in, rulings_on
from competitions.models.withdrawals import withdrawn_entries
from leaderboards import rank_changes, recomputing, row_storage
from leaderboards.models import Tally
from scoring import board as values
from scoring import ledger
from scoring.contract import FINAL, Measures


@dataclass(frozen=True)
class Inputs:
    """What a tally is computed from. The ledger is append-only, so its length fixes a snapshot of it."""

    phase: Phase
    is_public: bool
    length: int
    measures: Measures
    hidden_from: datetime | None
    withdrawn: Sequence[int]
    method: str  # a digest of everything but the ledger

    @classmethod
    def read(cls, phase: Phase, tally: Tally) -> Self:
        length = Ledger.objects.get(pk=phase.competition_id).length
        scoring, measures = phase.plugins.scoring, recomputing.measures_of(phase)
        newest_input = measures.cases and _newest_input(phase)  # a case may have replaced another
        hidden_from, withdrawn = phase.hidden_from if tally.is_public else None, withdrawn_entries(phase)
        if hidden_from and withdrawn:  # the board must not react to a hidden entry
            shown = phase.competition.submissions.filter(number__in=withdrawn, submitted_at__lt=hidden_from)
            withdrawn = sorted(shown.values_list("number", flat=True))
        versions = (rank_changes.CORE_VERSION, scoring.version, tally.board.recounts)
        parts = (scoring, versions, measures, newest_input, hidden_from, withdrawn)
        return cls(phase, tally.is_public, length, measures, hidden_from, withdrawn, digest_of(*parts))

    def results(self, after: int = 0) -> QuerySet[Result]:
        return results_in(self.phase, is_public=self.is_public).filter(number__range=(after + 1, self.length))

    def are_counted_in(self, tally: Tally) -> bool:
        return (self.length, self.method) == (tally.counted, tally.method)


def count_all(tally: Tally, inputs: Inputs) -> list[values.Row]:
    """Count every result, and return the rows. The caller stores them in place of the old, and saves."""
    scoring, board = inputs.phase.plugins.scoring, values.Board()
    tally.last_place, counted = (
        [],
        scoring.in_order(result_values(inputs.results()), rulings_on(inputs.phase, inputs.withdrawn)),
    )
    _count(tally, inputs, board, counted)
    if inputs.phase.shows_final and tally.is_public:
        for row in scoring.final(counted, inputs.measures):
            board.put(row)
    tally.sizes = dict(Counter(table for table, _ in board.rows))
    return list(board.rows.values())


def count_new(tally: Tally, inputs: Inputs, limit: int | None = None) -> Collection[values.Row] | None:
    """Count the results that the tally lacks, and return the changed rows. The caller stores and saves.

    Return None if all results must be counted again, or if more than `limit` are new.
    """
    if inputs.are_counted_in(tally):
        return ()
    if inputs.method != tally.method or is_ruled_after(inputs.phase, tally.counted, tally.is_public):
        return None
    found = result_values(inputs.results(after=tally.counted)[: limit and limit + 1])
    if found and (FINAL in tally.sizes or (limit and len(found) > limit)):
        return None
    scoring, board = inputs.phase.plugins.scoring, _StoredBoard(tally)
    new = scoring.in_order(found, rulings_on(inputs.phase, inputs.withdrawn)) if found else []
    if not all(scoring.commutes(board, each) for each in new if list(scoring.place(each)) < tally.last_place):
        return None
    _count(tally, inputs, board, new)
    return board.rows.values()


def save_rows(tally: Tally, rows: Collection[values.Row]) -> None:
    """Add these rows to the tally, or replace them. Call this in a transaction, and save the tally."""
    keys = defaultdict(list)
    for row in rows:
        keys[row.table].append(row.key)
    for table, listed in keys.items():
        replaced, _ = tally.rows.filter(table=table, key__in=listed).delete()
        tally.sizes[table] = tally.sizes.get(table, 0) + len(listed) - replaced
    if rows:
        row_storage.insert(row_storage.encoded(tally, list(rows)))


def _count(tally: Tally, inputs: Inputs, board: values.Board, results: list[ledger.Result]) -> None:
    scoring = inputs.phase.plugins.scoring
    for result in results:
        scoring.take(board, result, inputs.measures)
    scoring.finish(board, inputs.measures)
    if results:
        tally.last_place = max(tally.last_place, list(scoring.place(results[-1])))
    tally.counted, tally.method, tally.summary = inputs.length, inputs.method, board.summary
    tally.hidden_from = inputs.hidden_from
    tally.has_divisions |= any(row.division for row in board.rows.values())


class _StoredBoard(values.Board):
    """A board that fetches only the rows that the scoring asks for. Rows that it writes stay in `rows`."""

    def __init__(self, tally: Tally) -> None:
        super().__init__()
        self.summary = dict(tally.summary)
        self._stored = tally.rows

    def get(self, table: str, key: int) -> values.Row | None:
        if changed := super().get(table, key):
            return changed
        return next((row.as_value() for row in self._stored.filter(table=table, key=key).order_by()), None)

    def ranked(self, table: str) -> list[values.Row]:
        merged, stored = values.Board(), row_storage.stored_rows(self._stored.filter(table=table))
        merged.rows = {(table, row.key): row for row in stored} | self.rows
        return merged.ranked(table)


def _newest_input(phase: Phase) -> object:
    model = extensions.input_model_of(phase.competition)
    return model._default_manager.filter(phase=phase).aggregate(key=Max("pk"))
