"""A board's column for each problem. The projector shows all of these, and only a few other columns."""

from scoring.board import Column
from scoring.contract import Measures

PREFIX = "problem/"


def problem_columns(measures: Measures, decimals: int | None = None) -> list[Column]:
    return [Column(f"{PREFIX}{problem}", problem, decimals) for problem in measures.problems]
