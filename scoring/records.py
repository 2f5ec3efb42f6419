"""Tracks the record (the best score so far), for any scoring that has one."""

from scoring.board import Board, Cell, Row
from scoring.contract import RECORDS
from scoring.ledger import Performance, Result
from scoring.values import Metric


def is_record(board: Board, seat: Performance, metric: Metric) -> bool:
    """Return whether the seat beats the record. Equalling the record is not enough."""
    record = board.summary.get("record")
    if not isinstance(record, int | float):
        return True
    return metric.merit(seat.metrics[metric.name]) > metric.merit(record)


def put_record(board: Board, result: Result, seat: Performance, metric: Metric, **cells: Cell) -> None:
    """Make the seat's score the record."""
    score = board.summary["record"] = seat.metrics[metric.name]
    order, cells = (metric.merit(score),), {"score": score, **cells}
    key, team = result.number, seat.team
    board.put(Row(table=RECORDS, key=key, team=team, submission=seat.submission, order=order, cells=cells))
