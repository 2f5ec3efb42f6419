"""Only a new record earns points, and each step of it is paid once."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal

from pydantic import Field

from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import RESULTS, STANDINGS, Measures, Scoring
from scoring.ledger import Performance, Result
from scoring.plugin import SettingsError
from scoring.records import is_record, put_record
from scoring.values import Metric

MAX_POINTS = 2**53
"""The cap on all points together. Above it, JSON numbers are not exact."""


class FrontierBounty(Scoring):
    """Only a new record earns points: the bounty on every step between the old record and the new one."""

    version = "2"
    changes = {"2": "Of teams with no points and the same best score, the first to reach it ranks higher."}
    targets = ("next_step_at", "next_step_pays")

    metric: str = Field(default="", description="The metric that sets records. Empty means the score.")
    baseline: float = Field(default=100, description="Steps are counted from this score.")
    step: float = Field(default=1, gt=0, description="The improvement that makes one step.")
    curve: Literal["triangular", "linear", "geometric"] = Field(
        default="triangular",
        description="Step n pays n if triangular, 1 if linear, and grows by ratio if geometric.",
    )
    ratio: float = Field(default=1.01, gt=1, description="If geometric, the factor between steps' points.")
    order: Literal["recorded", "submitted"] = Field(
        default="recorded", description="Count results in the order that they were recorded, or submitted."
    )

    def tables(self, measures: Measures) -> Sequence[Table]:
        metrics = measures.of_only_problem(self.metric)
        if measures.seats > 1:
            raise SettingsError("A bounty is for records, so it needs a challenge that is played alone.")
        points = Column("points", "Points")
        best = Column("score", f"Best {metrics[0].label.lower()}", metrics[0].decimals)
        metric_columns = [Column.of(metrics[0], "score"), *map(Column.of, metrics[1:])]
        return [
            Table(STANDINGS, "Standings", (points, best, Column("records", "Records"))),
            Table(RESULTS, "Best results", (*metric_columns, points)),
        ]

    def headlines(self, measures: Measures) -> Sequence[Column]:
        return [
            Column("record", "Best score"),
            Column("next_step_at", "Score for the next points"),
            Column("next_step_pays", "Points for that score"),
            Column("points_paid", "Points paid"),
        ]

    def headline_values(self, summary: Mapping[str, Cell], measures: Measures) -> Mapping[str, Cell]:
        metric, record = measures.of_only_problem(self.metric)[0], summary.get("record")
        steps = self._steps(metric, record) if isinstance(record, int | float) else 0
        gain = (steps + 1) * Fraction(str(self.step))
        score = Fraction(str(self.baseline)) + (gain if metric.better == "higher" else -gain)
        return {
            "points_paid": 0,
            **summary,
            "next_step_at": int(score) if score.denominator == 1 else float(score),
            "next_step_pays": self.total(steps + 1) - self.total(steps),
        }

    def record(self, measures: Measures) -> Column:
        return Column.of(measures.of_only_problem(self.metric)[0], "score")

    def place(self, result: Result) -> tuple[int, ...]:
        if self.order == "submitted" or result.is_blind:
            return (min(seat.submission for seat in result.seats), result.number)
        return (result.number,)

    def is_provisional(self, row: Row, oldest_unfinished: int) -> bool:
        last_paid = row.memory.get("last_paid")
        return self.order == "submitted" and last_paid is not None and oldest_unfinished < last_paid

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        metrics = measures.of_only_problem(self.metric)
        for seat in result.seats:
            points = (
                0 if seat.team in measures.house else self._advance_record(board, result, seat, metrics[0])
            )
            board.put(self._result_row(seat, metrics, points))
            board.put(self._standing(board, seat, metrics[0], points))

    def total(self, steps: int) -> int:
        """Return the total points for the first `steps` steps."""
        if self.curve == "geometric":
            try:
                return min(round((self.ratio**steps - 1) / (self.ratio - 1)), MAX_POINTS)
            except OverflowError:
                return MAX_POINTS
        return min(steps * (steps + 1) // 2 if self.curve == "triangular" else steps, MAX_POINTS)

    def _steps(self, metric: Metric, score: float) -> int:
        # Use exact decimals: in binary floating point, 0.3 holds only two steps of 0.1.
        gain = Fraction(str(metric.merit(score))) - Fraction(str(metric.merit(self.baseline)))
        return max(0, math.floor(gain / Fraction(str(self.step))))

    def _advance_record(self, board: Board, result: Result, seat: Performance, metric: Metric) -> int:
        """Move the record if the seat beats it, and return the points for that."""
        if not is_record(board, seat, metric):
            return 0
        steps = self._steps(metric, seat.metrics[metric.name])
        paid = self.total(steps)
        points = paid - int(board.summary.get("points_paid") or 0)
        put_record(board, result, seat, metric, points=points)
        board.summary["points_paid"] = paid
        return points

    @staticmethod
    def _result_row(seat: Performance, metrics: list[Metric], points: int) -> Row:
        return Row(
            table=RESULTS,
            key=seat.submission,
            team=seat.team,
            submission=seat.submission,
            order=tuple([-metric.merit(seat.metrics[metric.name]) for metric in metrics]),
            cells={**seat.metrics, "score": seat.metrics[metrics[0].name], "points": points},
            memory={"last_paid": seat.submission if points else None},
        )

    @staticmethod
    def _standing(board: Board, seat: Performance, metric: Metric, points: int) -> Row:
        position = board.summary["counted"] = int(board.summary.get("counted") or 0) + 1
        score = seat.metrics[metric.name]
        old = board.get(STANDINGS, seat.team)
        if old and not points and metric.merit(score) <= metric.merit(old.memory["best"]):
            return old
        first = {"points": 0, "records": 0, "best": score, "best_by": seat.submission, "reached": position}
        team = dict(old.memory if old else first)
        if metric.merit(score) > metric.merit(team["best"]):
            team.update(best=score, best_by=seat.submission)
            if not team["points"]:  # a total of 0 is never reached, so the time of the best score decides
                team.update(reached=position)
        if points:
            team.update(points=team["points"] + points, records=team["records"] + 1)
            team.update(reached=position, last_paid=seat.submission)
        return Row(
            table=STANDINGS,
            key=seat.team,
            team=seat.team,
            submission=int(team["best_by"]),
            order=(-team["points"], -metric.merit(team["best"]), team["reached"]),
            cells={"points": team["points"], "score": team["best"], "records": team["records"]},
            memory=team,
        )
