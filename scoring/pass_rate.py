"""The share of cases that an agent solves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoring import subtotals
from scoring.board import Board, Column, Row, Table
from scoring.contract import FINAL, STANDINGS, Measures, Scoring
from scoring.ledger import Result
from scoring.plugin import SettingsError
from scoring.records import is_record, put_record
from scoring.subtotals import Subtotal

DIGEST_CHARACTERS = 8
TIES = "Ties go by total time, and then by upload. An entry is named by its SHA-256."


class PassRate(Scoring):
    """Teams rank by the share of cases that succeeded, then by less time, then by the earlier upload."""

    def tables(self, measures: Measures) -> Sequence[Table]:
        note = f"Each team's best entry on the validation cases. {TIES}"
        return [Table(STANDINGS, "Standings", _columns(measures), note)]

    def final_table(self, measures: Measures) -> Table:
        note = f"Each team's final entry on the hidden test. {TIES}"
        return Table(FINAL, "Final", _columns(measures), note)

    def record(self, measures: Measures) -> Column:
        return _columns(measures)[0]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        self.count_subtotal(board, Subtotal(result, missing=0), measures)

    def count_subtotal(self, board: Board, subtotal: Subtotal, measures: Measures) -> None:
        """Rank an entry from its first case on. Keep all unfinished entries, since their time can grow."""
        [seat], rate = subtotal.result.seats, measures.of_only_problem()[0]
        if not subtotal.missing and seat.team not in measures.house and is_record(board, seat, rate):
            put_record(board, subtotal.result, seat, rate)
        new = _row(STANDINGS, subtotal, measures)
        old = board.get(STANDINGS, new.team)
        earlier = old.memory["entries"] if old else ()
        entries = [each for each in earlier if each["number"] != new.submission]
        entries.append({"number": new.submission, "order": list(new.order), "cells": dict(new.cells)})
        entries.sort(key=lambda each: each["order"])
        best_finished = next((each for each in entries if not _is_pending(each["order"])), None)
        kept = [each for each in entries if each is best_finished or _is_pending(each["order"])]
        best = entries[0]
        number, order = best["number"], tuple(best["order"])
        board.put(replace(new, submission=number, order=order, cells=best["cells"], memory={"entries": kept}))

    def final(self, results: Sequence[Result], measures: Measures) -> Iterable[Row]:
        totals = subtotals.of_final(results, measures.of_only_problem(), measures.final_cases)
        return sorted((_row(FINAL, each, measures) for each in totals), key=lambda row: (row.order, row.key))

    def is_provisional(self, row: Row, oldest_unfinished: int) -> bool:
        return row.table == STANDINGS and any(
            _is_pending(each["order"]) and each["number"] >= oldest_unfinished
            for each in row.memory["entries"]
        )


def _columns(measures: Measures) -> tuple[Column, ...]:
    rate, *others = measures.of_only_problem()
    if measures.cases is None:
        raise SettingsError("A pass rate needs a challenge that is played on cases.")
    if not others:
        raise SettingsError("A pass rate's ties go by the second metric, and this challenge has only one.")
    if rate.better != "higher":
        raise SettingsError("An entry is ranked before its last case is in, so a higher rate must be better.")
    shown = (Column.of(metric) for metric in others if not metric.is_minor)
    return (Column("score", f"{rate.label} (%)", rate.decimals), *shown, Column("entry", "Entry"))


def _row(table: str, subtotal: Subtotal, measures: Measures) -> Row:
    [seat], (rate, time, *_) = subtotal.result.seats, measures.of_only_problem()
    score, seconds = seat.metrics[rate.name], seat.metrics[time.name]
    return Row(
        table=table,
        key=seat.team,
        team=seat.team,
        submission=seat.submission,
        # An unfinished entry's time is incomplete, so the entry wins no tie.
        order=(-rate.merit(score), int(subtotal.missing > 0), -time.merit(seconds), seat.submission),
        cells={**seat.metrics, "score": score, "entry": seat.digest[:DIGEST_CHARACTERS]},
    )


def _is_pending(order: Sequence[float]) -> bool:
    return bool(order[1])
