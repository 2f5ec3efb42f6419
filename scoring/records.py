"""The record over time, for any method that has one."""

from scoring.board import Board, Cell, Row
from scoring.contract import RECORDS
from scoring.ledger import Performance, Result
from scoring.values import Metric


def is_record(board: Board, seat: Performance, metric: Metric) -> bool:
    """Whether the seat beats the record. Equalling it does not."""
    record = board.summary.get("record")
    return not isinstance(record, int | float) or metric.merit(seat.metrics[metric.name]) > metric.merit(
        record
    )


def put_record(board: Board, result: Result, seat: Performance, metric: Metric, **cells: Cell) -> None:
    """Make the seat's score the record."""
    score = board.summary["record"] = seat.metrics[metric.name]
    board.put(
        Row(
            table=RECORDS,
            key=result.number,
            team=seat.team,
            submission=seat.submission,
            order=(metric.merit(score),),
            cells={"score": score, **cells},
        )
    )
