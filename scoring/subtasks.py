"""The sum of the best points on each problem."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import Result
from scoring.plugin import SettingsError
from scoring.problem_columns import PREFIX, problem_columns

NOTE = "A team's best entry for each problem counts. Teams with the same total share a place."


class Subtasks(Scoring):
    """Teams rank by the sum of their best points on each problem. Equal totals share a place."""

    def tables(self, measures: Measures) -> Sequence[Table]:
        for problem, (score, *_) in measures.problems.items():
            if score.better != "higher":
                raise SettingsError(f"Points are added up, so a higher score must be better in {problem}.")
        columns = (Column("score", "Total"), *problem_columns(measures))
        return [Table(STANDINGS, "Standings", columns, NOTE, links_to="team", shares_ranks=True)]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        score = measures.problems[result.problem][0].name
        for seat in result.seats:
            old = board.get(STANDINGS, seat.team)
            best = dict(old.memory["best"]) if old else {}
            points = seat.metrics[score]
            tone = "good" if seat.metrics.get("solved") else "partial" if points > 0 else "bad"
            played: dict[str, Any] = {"points": points, "submission": seat.submission, "tone": tone}
            candidates = (played, best.get(result.problem, played))
            best[result.problem] = max(candidates, key=lambda each: (each["points"], -each["submission"]))
            cells: dict[str, Cell] = {column.key: None for column in problem_columns(measures)}
            for problem, each in best.items():
                cells |= {
                    f"{PREFIX}{problem}": round(each["points"], 2),
                    f"{PREFIX}{problem}/tone": each["tone"],
                }
            total = round(math.fsum(each["points"] for each in best.values()), 6)
            row = Row(
                table=STANDINGS,
                key=seat.team,
                team=seat.team,
                submission=max(each["submission"] for each in best.values()),
                order=(-total,),
                cells={"score": round(total, 2), **cells},
                memory={"best": best},
            )
            board.put(row)

    def entries(self, standing: Row) -> Iterable[int]:
        return [each["submission"] for each in standing.memory["best"].values()]
