"""The plain leaderboard."""

from collections.abc import Sequence

from pydantic import Field

from scoring.board import Board, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import Result


class BestScore(Scoring):
    """Teams rank by their best result. Ties go by the other metrics, then to the earlier upload."""

    metric: str = Field("", description="The metric to rank by. Empty means the challenge's score.")

    def tables(self, measures: Measures) -> Sequence[Table]:
        score, *others = measures.of_only_problem(self.metric)
        columns = (Column("score", score.label), *(Column(each.name, each.label) for each in others))
        return [Table(STANDINGS, "Standings", columns)]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        metrics = measures.of_only_problem(self.metric)
        for seat in result.seats:
            row = Row(
                table=STANDINGS,
                key=seat.team,
                team=seat.team,
                submission=seat.submission,
                order=(*(-metric.merit(seat.metrics[metric.name]) for metric in metrics), seat.submission),
                cells={**seat.metrics, "score": seat.metrics[metrics[0].name]},
            )
            best = board.get(STANDINGS, seat.team)
            if best is None or row.order < best.order:
                board.put(row)
