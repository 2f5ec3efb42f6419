"""Adds up the results of an entry's cases, one at a time, into one result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scoring.board import Board, Row
from scoring.ledger import Result
from scoring.values import Metric

SUBTOTALS = "subtotals"
"""A row for each submission, keyed by its number, with what its cases add up to so far."""


class Subtotal(NamedTuple):
    """The running total of an entry's case results."""

    result: Result  # a case that is missing adds nothing, but stays in the denominator
    missing: int


def add(board: Board, result: Result, metrics: Sequence[Metric], cases: int) -> Subtotal:
    """Add a case's result to its entry's subtotal. `cases` is how many cases the entry must play."""
    [seat] = result.seats
    before = board.get(SUBTOTALS, seat.submission)
    sums, played = (before.memory["sums"], before.memory["played"] + 1) if before else ({}, 1)
    sums = {each.name: round(sums.get(each.name, 0) + seat.metrics[each.name], 6) for each in metrics}
    totals = sums | {each.name: sums[each.name] / cases for each in metrics if each.over_cases == "mean"}
    cells, memory = {**totals, "score": totals[metrics[0].name]}, {"sums": sums, "played": played}
    key, team = seat.submission, seat.team
    board.put(Row(table=SUBTOTALS, key=key, team=team, submission=key, order=(), cells=cells, memory=memory))
    return Subtotal(replace(result, seats=(replace(seat, metrics=totals),), is_case=False), cases - played)


def hide(board: Board, subtotal: Subtotal) -> None:
    """Show no figures for the entry. A sum of only some of its cases would be taken for its score."""
    if row := board.get(SUBTOTALS, subtotal.result.seats[0].submission):
        board.put(replace(row, cells={}))


def of_final(results: Iterable[Result], metrics: Sequence[Metric], cases: int) -> list[Subtotal]:
    """Return the subtotal of the test cases of each team's final entry."""
    board, finals = Board(), (result for result in results if result.is_final)
    return list({each.seats[0].team: add(board, each, metrics, cases) for each in finals}.values())
