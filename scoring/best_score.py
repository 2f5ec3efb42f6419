"""The plain leaderboards: by each team's best result, or by its latest."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from scoring import subtotals
from scoring.board import Board, Column, Row, Table
from scoring.contract import FINAL, STANDINGS, Measures, Scoring
from scoring.ledger import Performance, Result
from scoring.records import is_record, put_record
from scoring.values import Metric

WORST = -1e308  # the merit of a metric that a result lacks


class BestScore(Scoring):
    """Teams rank by their best result. Ties go by the other metrics, then to the earlier upload."""

    version = "2"
    changes = {"2": "A house bot sets no record."}

    metric: str = Field(default="", description="The metric to rank by. Empty means the challenge's score.")

    def tables(self, measures: Measures) -> Sequence[Table]:
        return [Table(STANDINGS, "Standings", self.columns(measures))]

    def record(self, measures: Measures) -> Column:
        return self.columns(measures)[0]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        metrics = measures.of_only_problem(self.metric)
        for seat in result.seats:
            row, best = row_of(STANDINGS, seat, metrics), board.get(STANDINGS, seat.team)
            if best is None or self.replaces(row, best):
                board.put(row)
            if seat.team not in measures.house and is_record(board, seat, metrics[0]):
                put_record(board, result, seat, metrics[0])

    def replaces(self, row: Row, standing: Row) -> bool:
        return row.order < standing.order

    def final_table(self, measures: Measures) -> Table | None:
        note = "Each team's final entry on the hidden test."
        return Table(FINAL, "Final", self.columns(measures), note) if measures.cases else None

    def final(self, results: Sequence[Result], measures: Measures) -> Iterator[Row]:
        for subtotal in subtotals.of_final(results, measures.of_only_problem(), measures.final_cases):
            if not subtotal.missing:
                yield row_of(FINAL, subtotal.result.seats[0], measures.of_only_problem(self.metric))

    def columns(self, measures: Measures) -> tuple[Column, ...]:
        score, *others = measures.of_only_problem(self.metric)
        return (Column.of(score, "score"), *(Column.of(each) for each in others if not each.is_minor))


class LatestScore(BestScore):
    """Teams rank by their latest result. Ties go by the other metrics, then to the earlier upload."""

    version = "1"
    changes = {}

    def replaces(self, row: Row, standing: Row) -> bool:
        return row.submission >= standing.submission


def row_of(table: str, seat: Performance, metrics: Sequence[Metric]) -> Row:
    merits = (each.merit(seat.metrics[each.name]) if each.name in seat.metrics else WORST for each in metrics)
    order = (*(-merit for merit in merits), seat.submission)
    cells = {**seat.metrics, "score": seat.metrics[metrics[0].name]}
    team = seat.team
    return Row(table=table, key=team, team=team, submission=seat.submission, order=order, cells=cells)
