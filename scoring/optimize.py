"""Each case scores relative to the best that any team has reached on it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Literal

from pydantic import Field

from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import FINAL, STANDINGS, Measures, Scoring
from scoring.ledger import Performance, Result
from scoring.plugin import SettingsError
from scoring.problem_columns import PREFIX, problem_columns

BESTS = "bests"  # one row; for each problem, the names of its cases and the best merit on each
CANDIDATES = "candidates"  # a row for each team; for each problem, the entries that could be its best
HAS_NEW_BEST = "has_new_best"

Merits = Sequence[float | None]  # in the order of the cases in BESTS; higher is better, and None is a failure
Candidate = Sequence[Any]  # a submission's number, and its merits


class Optimize(Scoring):
    """Each case pays its points times the ratio of the entry's score to the best score on that case."""

    case_points: float = Field(default=100, gt=0, le=1e9, description="What the best score on a case earns.")
    counts: Literal["best", "last"] = Field(
        default="best", description="Which of a team's entries for a problem counts."
    )

    def tables(self, measures: Measures) -> Sequence[Table]:
        if measures.cases or measures.seats > 1:
            raise SettingsError("This scoring needs a challenge that plays an entry on all cases in one run.")
        return [self._table(STANDINGS, "Standings", f"A team's {self.counts} entry counts.", measures)]

    def final_table(self, measures: Measures) -> Table | None:
        table = self._table(FINAL, "Final", "Each team's final entry, on the final cases.", measures)
        return table if measures.has_final_cases else None

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        for seat in result.seats:
            merits = _update_bests(board, result.problem, seat, measures)
            old = board.get(CANDIDATES, seat.team)
            own = dict(old.memory) if old else {}
            own[result.problem] = self._kept([*own.get(result.problem, ()), [seat.submission, merits]])
            board.put(row := _private_row(CANDIDATES, seat.team, seat, own))
            if not board.summary.get(HAS_NEW_BEST):
                self._rank(board, [row], measures)

    def finish(self, board: Board, measures: Measures) -> None:
        if board.summary.pop(HAS_NEW_BEST, None):
            self._rank(board, board.ranked(CANDIDATES), measures)

    def final(self, results: Sequence[Result], measures: Measures) -> Iterator[Row]:
        board = self.tally((replace(each, is_final=False) for each in results if each.is_final), (), measures)
        return (replace(row, table=FINAL) for row in board.ranked(STANDINGS))

    def entries(self, standing: Row) -> Iterable[int]:
        return list(standing.memory["entries"])

    def _table(self, key: str, title: str, counted: str, measures: Measures) -> Table:
        columns = (Column("score", "Total", 2), *problem_columns(measures, 2))
        note = (
            f"{counted} Each case pays up to {self.case_points:g} points, relative to the best score on it."
        )
        return Table(key, title, columns, note, links_to="team", shares_ranks=True)

    def _kept(self, candidates: list[Candidate]) -> list[Candidate]:
        """Drop the entries that can never count, whatever other teams reach."""
        ordered = sorted(candidates, key=lambda each: each[0])
        if self.counts == "last":
            return ordered[-1:]
        new = candidates[-1]
        others = [each for each in ordered if each is not new]
        if any(_beats(each, new) for each in others):
            return others
        return [each for each in ordered if each is new or not _beats(new, each)]

    def _rank(self, board: Board, teams: Iterable[Row], measures: Measures) -> None:
        bests, empty = board.get(BESTS, 0), {column.key: None for column in problem_columns(measures)}
        assert bests
        for team in teams:
            chosen = {
                problem: max(
                    (_share(merits, bests.memory[problem]["merits"]), -number) for number, merits in own
                )
                for problem, own in team.memory.items()
            }
            points = {f"{PREFIX}{problem}": self.case_points * each[0] for problem, each in chosen.items()}
            total, entries = (
                round(math.fsum(points.values()), 6),
                sorted(-each[1] for each in chosen.values()),
            )
            cells: dict[str, Cell] = {"score": total, **empty, **points}
            standing = replace(team, table=STANDINGS, submission=entries[-1], order=(-total,), cells=cells)
            board.put(replace(standing, memory={"entries": entries}))


def _update_bests(board: Board, problem: str, seat: Performance, measures: Measures) -> Merits:
    """Return the seat's merits, after noting any new best. A challenge without cases is one case."""
    metric, row = measures.problems[problem][0], board.get(BESTS, 0)
    scores = seat.cases or {"": seat.metrics[metric.name]}
    memory = dict(row.memory) if row else {}
    old = memory.get(problem, {"cases": [], "merits": []})
    names = list(dict.fromkeys([*old["cases"], *scores]))
    merits = [None if (score := scores.get(name)) is None else metric.merit(score) for name in names]
    pairs = zip_longest(old["merits"], merits)
    best = [max((each for each in pair if each is not None), default=None) for pair in pairs]
    if seat.team in measures.house:  # a guest must not lower the others' points
        best = [*old["merits"], *[None] * (len(names) - len(old["merits"]))]
    if best != old["merits"]:
        board.put(_private_row(BESTS, 0, seat, {**memory, problem: {"cases": names, "merits": best}}))
        board.summary[HAS_NEW_BEST] = True
    return merits


def _share(merits: Merits, bests: Merits) -> float:
    """Add up the ratios to the best scores. A score with the opposite sign of the best earns nothing."""
    ratios = [
        1 if best is None or merit >= best else merit / best if merit > 0 else best / merit if best < 0 else 0
        for merit, best in zip(merits, bests, strict=False)
        if merit is not None
    ]
    return math.fsum(ratios)


def _beats(one: Candidate, other: Candidate) -> bool:
    """Return whether `one` is no worse on any case, and is also better on one or earlier."""
    pairs = list(zip_longest(one[1], other[1]))
    is_no_worse = all(theirs is None or (own is not None and own >= theirs) for own, theirs in pairs)
    return is_no_worse and (one[0] < other[0] or any(own != theirs for own, theirs in pairs))


def _private_row(table: str, key: int, seat: Performance, memory: Mapping[str, Any]) -> Row:
    return Row(
        table=table, key=key, team=seat.team, submission=seat.submission, order=(), cells={}, memory=memory
    )
