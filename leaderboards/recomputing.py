"""Keeps each phase's stored board in step with the ledger. `competitions.boards` defines the interface.

The stored board leaves out hidden results, so code that reads it cannot leak them.
"""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet

from competitions import events, extensions, notifications
from competitions.models import Ledger, Phase, Result, Submission
from competitions.models.ledger import results_in, rulings_on
from competitions.models.withdrawals import withdrawn_entries
from leaderboards import places, rank_changes
from leaderboards.models import Board, Row
from scoring import board as values
from scoring import ledger
from scoring.contract import FINAL, RECORDS, RESULTS, STANDINGS, Measures
from scoring.plugin import SettingsError
from scoring.standings import Standings, standings_of, with_ranks
from scoring.subtotals import SUBTOTALS

Cells = Mapping[str, values.Cell]

logger = logging.getLogger(__name__)


def refresh(phase: Phase) -> None:
    board, _ = Board.objects.get_or_create(phase=phase)
    board.phase, board.version, board.is_stale = phase, board.version + 1, False
    try:
        with transaction.atomic():
            with rank_changes.reporting_changed_ranks(board), _publishing_new_record(board):
                _catch_up(board)
            board.save()  # inside the try: a summary that cannot be stored is the scoring's failure
    except Exception:  # a scoring's bug must not cost the result that is being recorded
        logger.exception("The board of %s could not be brought up to date.", phase.competition)
        board.refresh_from_db()
        board.version, board.is_stale = board.version + 1, True
        board.save()
    notifications.notify_changed()
    if board.is_stale or not phase.competition.plugins.looks_back:
        return
    following = phase.competition.phases.filter(starts_at__gt=phase.starts_at).first()
    if following and following.plugins.scoring.looks_back:
        refresh(following)


def recount(phase: Phase) -> None:
    Board.objects.filter(phase=phase).update(method="")
    refresh(phase)


@contextmanager
def _publishing_new_record(board: Board) -> Iterator[None]:
    has_subscribers = events.subscribers(events.RecordBroken, board.phase.competition_id)
    records = board.rows.filter(table=RECORDS) if has_subscribers else Row.objects.none()
    before = records.last()
    yield
    if (after := records.last()) and (before is None or after.order > before.order):
        record = after.submission, after.cells.get("score"), before.team_id if before else None
        events.publish(events.RecordBroken(board.phase.competition_id, board.pk, *record))


def recount_outdated() -> None:
    """Recompute the boards that other versions of Podium or the scoring computed, after an upgrade."""
    for board in Board.objects.select_related("phase__competition").defer("rank_changes"):
        with suppress(SettingsError):  # a stopped competition is recomputed once its plugin works again
            if rank_changes.is_outdated(board, board.phase.plugins.scoring):
                with transaction.atomic():
                    Ledger.lock(board.phase.competition_id)
                    refresh(Phase.objects.get(pk=board.pk))


def recompute(phase: Phase, proposed: Sequence[ledger.Result] = ()) -> values.Board:
    """Compute the board from the ledger alone, including hidden results."""
    results, has_final = [*_results(phase), *proposed], bool(phase.final_at or phase.final_started_at)
    scoring = phase.plugins.scoring
    return scoring.tally(results, rulings_on(phase), measures_of(phase), with_final=has_final)


def standings(phase: Phase, proposed: Sequence[ledger.Result] = ()) -> list[Standings]:
    plugins = phase.plugins
    unranked = places.unranked_teams(phase.competition)
    return standings_of(recompute(phase, proposed), plugins.scoring, plugins.measures, unranked)


def final(phase: Phase) -> list[tuple[int | None, values.Row]]:
    scoring, measures = phase.plugins.scoring, measures_of(phase)
    if (table := scoring.final_table(measures)) is None:
        return []
    rows = scoring.final(scoring.in_order(_results(phase), rulings_on(phase)), measures)
    ordered = sorted(rows, key=lambda row: (row.order, row.key))
    return list(with_ranks(table, ordered, places.unranked_teams(phase.competition)))


def ranking(phase: Phase) -> list[int]:
    rows = Row.objects.filter(board_id=phase.pk, table=places.official_table(phase).key)
    unranked = places.unranked_teams(phase.competition)
    return [team for team in rows.values_list("team", flat=True) if team not in unranked]


def ranks(phase: Phase) -> dict[int, int]:
    table, found = places.official_table(phase), dict[int, int]()
    rows = map(Row.as_value, Row.objects.filter(board_id=phase.pk, table=table.key))
    for rank, row in with_ranks(table, rows, places.unranked_teams(phase.competition)):
        if rank:  # in a grouped table, a team has its best rank of any group
            found[row.team] = min(rank, found.get(row.team, rank))
    return found


def record_entry(phase: Phase) -> int | None:
    return Row.objects.filter(board_id=phase.pk, table=RECORDS).values_list("submission", flat=True).last()


def best_entries(phase: Phase, teams: Sequence[int] | None = None) -> list[int]:
    if phase.hidden_from:
        rows = [row for row in recompute(phase).ranked(STANDINGS) if teams is None or row.team in teams]
    else:
        stored = Row.objects.filter(board_id=phase.pk, table=STANDINGS)
        rows = list(map(Row.as_value, stored if teams is None else stored.filter(key__in=teams)))
    return [number for row in rows for number in phase.plugins.scoring.entries(row)]


def strengths(phase: Phase, teams: Iterable[int]) -> dict[int, float]:
    rows = {row.key: row.as_value() for row in Row.objects.filter(board_id=phase.pk, table=STANDINGS)}
    return {team: phase.plugins.scoring.strength(rows.get(team)) for team in teams}


def cells(submissions: Sequence[Submission]) -> dict[int, Cells]:
    found: dict[int, Cells] = {}
    for phase in {submission.phase for submission in submissions}:
        by_number = {each.number: each.pk for each in submissions if each.phase_id == phase.pk}
        rows = list(Row.objects.filter(board_id=phase.pk, table__in=(SUBTOTALS, RESULTS), key__in=by_number))
        rows.sort(key=lambda row: row.table == RESULTS)  # a RESULTS row overrides a SUBTOTALS row
        oldest = awaited(phase).oldest if rows else None
        for row, shown in zip(rows, shown_cells(phase, rows, oldest), strict=True):
            found[by_number[row.key]] = shown
        own = (each for each in submissions if each.phase_id == phase.pk)
        if hidden := [each for each in own if each.has_cases and phase.hides(each.submitted_at)]:
            found.update(_subtotals(phase, hidden))
    return found


def _subtotals(phase: Phase, submissions: Sequence[Submission]) -> Iterator[tuple[int, Cells]]:
    """Yield each submission's subtotal from its own cases only, which reveals nothing about rivals."""
    rulings, measures = rulings_on(phase), measures_of(phase)
    for submission in submissions:
        own = results_in(phase, is_public=False).filter(entered_at=submission.submitted_at)
        board = phase.plugins.scoring.tally(_values(own), rulings, measures)
        yield submission.pk, row.cells if (row := board.get(SUBTOTALS, submission.number)) else {}


class Awaited(NamedTuple):
    """What the public may know about a phase's submissions that have no verdict yet."""

    evaluating: int  # the others wait for the organizer
    oldest: int | None


def awaited(phase: Phase) -> Awaited:
    undecided = phase.submissions.filter(status__in=Submission.UNDECIDED)
    undecided = undecided.filter(submitted_at__lt=phase.hidden_from) if phase.hidden_from else undecided
    evaluating = Count("pk", filter=Q(status__in=Submission.UNFINISHED))
    return Awaited(**undecided.aggregate(evaluating=evaluating, oldest=Min("number")))


def shown_cells(phase: Phase, rows: Sequence[Row], oldest: int | None) -> list[dict[str, values.Cell]]:
    """Return each row's cells, marked provisional if submission `oldest` or a later one may change them."""
    try:
        scoring = phase.plugins.scoring if oldest else None
    except SettingsError:
        scoring = None
    flags = (bool(scoring and oldest and scoring.is_provisional(row.as_value(), oldest)) for row in rows)
    return [{**row.cells, "provisional": flag} for row, flag in zip(rows, flags, strict=True)]


class _StoredBoard(values.Board):
    """A board that fetches only the rows that the scoring asks for. Rows that it writes stay in `rows`."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.summary = dict(board.summary)
        self._stored = board.rows

    def get(self, table: str, key: int) -> values.Row | None:
        if changed := super().get(table, key):
            return changed
        stored = self._stored.filter(table=table, key=key).first()
        return stored.as_value() if stored else None

    def ranked(self, table: str) -> list[values.Row]:
        merged = values.Board()
        merged.rows = {
            (table, each.key): each.as_value() for each in self._stored.filter(table=table)
        } | self.rows
        return merged.ranked(table)


def _catch_up(board: Board) -> None:
    phase, scoring = board.phase, board.phase.plugins.scoring
    measures, length = measures_of(phase), Ledger.objects.get(pk=phase.competition_id).length
    newest_input = measures.cases and _newest_input(phase)  # a case may have replaced another
    versions = (rank_changes.CORE_VERSION, scoring.version)
    inputs = (scoring, versions, measures, newest_input, phase.hidden_from, withdrawn_entries(phase))
    method = hashlib.sha256(repr(inputs).encode()).hexdigest()
    has_changed = (length, method) != (board.counted, board.method) and _count(board, measures, method)
    board.counted, board.method = length, method
    if FINAL in board.sizes and (has_changed or not phase.shows_final):
        board.rows.filter(table=FINAL).delete()
        del board.sizes[FINAL]
    if phase.shows_final and FINAL not in board.sizes:
        _store(board, [row for _, row in final(phase)])


def _count(board: Board, measures: Measures, method: str) -> bool:
    """Count the new results, or all if a ruling, the order or the method needs it. Return True if any."""
    scoring = board.phase.plugins.scoring
    rulings, public = rulings_on(board.phase), results_in(board.phase, is_public=True)
    new = scoring.in_order(_values(public.filter(number__gt=board.counted)), rulings)
    late = (result for result in new if list(scoring.place(result)) < board.last_place)
    tally: values.Board = _StoredBoard(board)
    if (
        method != board.method
        or any(ruling.number > board.counted for ruling in rulings)
        or not all(scoring.commutes(tally, result) for result in late)
    ):
        board.rows.all().delete()
        board.last_place, board.sizes, tally = [], {}, values.Board()
        new = scoring.in_order(_values(public), rulings)
    for result in new:
        scoring.take(tally, result, measures)
        board.last_place = max(board.last_place, list(scoring.place(result)))
    scoring.finish(tally, measures)
    _store(board, tally.rows.values())
    board.summary = tally.summary
    return bool(new)


def _store(board: Board, rows: Collection[values.Row]) -> None:
    if not rows:
        return
    newest = Row.objects.aggregate(pk=Max("pk"))["pk"] or 0
    updated = ["team", "submission", "order", "sort_key", "cells", "memory"]
    Row.objects.bulk_create(
        (Row.of(board, row) for row in rows),
        update_conflicts=True,
        unique_fields=["board", "table", "key"],
        update_fields=[*updated, "division", "division_label", "is_qualified"],
    )
    added = board.rows.filter(pk__gt=newest).order_by().values_list("table", flat=True)
    board.sizes = dict(Counter(board.sizes) + Counter(added))


def measures_of(phase: Phase) -> Measures:
    plugins = phase.plugins
    before = plugins.scoring.looks_back and phase.previous()
    ranks = {team: rank for rank, team in enumerate(ranking(before), 1)} if before else {}
    measures = replace(plugins.measures, previous=ranks, started_at=phase.starts_at.timestamp())
    house = phase.competition.teams.filter(Q(is_house=True) | Q(is_guest=True)).values_list("pk", flat=True)
    return extensions.phase_measures(phase, replace(measures, house=tuple(house)))


def _newest_input(phase: Phase) -> object:
    model = extensions.input_model_of(phase.competition)
    return model._default_manager.filter(phase=phase).aggregate(key=Max("pk"))


def _results(phase: Phase) -> list[ledger.Result]:
    return _values(results_in(phase, is_public=False))


def _values(results: QuerySet[Result]) -> list[ledger.Result]:
    return [result.as_value() for result in results]
