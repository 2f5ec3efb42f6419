"""Problems solved, and then penalty time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import Result
from scoring.plugin import SettingsError
from scoring.problem_columns import PREFIX, problem_columns

SOLVED = "solved"
FIRST_MARK = "\N{BLACK STAR}"

Tries = Mapping[str, Mapping[str, Any]]
"""By problem: the `wrong` submissions, and the earliest `right` one as [submission, minute]."""


class Icpc(Scoring):
    """Teams rank by problems solved, then by less penalty time, then by the earlier last solve.

    Only the order of uploads matters, and not the order in which they were judged.
    """

    penalty_minutes: int = Field(
        default=20, ge=0, description="Added for each wrong try at a problem that the team goes on to solve."
    )

    def tables(self, measures: Measures) -> Sequence[Table]:
        for problem, metrics in measures.problems.items():
            if measures.cases or SOLVED not in [metric.name for metric in metrics]:
                raise SettingsError(f"This scoring needs the metric {SOLVED!r}, which {problem} lacks.")
        columns = (Column("score", "Solved"), Column("penalty", "Penalty"), *problem_columns(measures))
        note = (
            f"A cell has the minute of the solve, and the tries in brackets. {FIRST_MARK} marks the first "
            f"solve. The penalty is the sum of those minutes, plus {self.penalty_minutes} for each wrong try."
        )
        return [Table(STANDINGS, "Standings", columns, note, links_to="team", shares_ranks=True)]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        for seat in result.seats:
            old = board.get(STANDINGS, seat.team)
            tries = dict(old.memory["tries"]) if old else {}
            own = tries[result.problem] = dict(tries.get(result.problem) or {"wrong": [], "right": None})
            first_key = f"first/{result.problem}"
            first, teams = board.summary.get(first_key), {seat.team: tries}
            if seat.metrics[SOLVED]:
                minute = max(0, int((result.entered_at - measures.started_at) // 60))
                own["right"] = min(filter(None, (own["right"], [seat.submission, minute])))
                if seat.team not in measures.house and (first is None or seat.submission < int(first)):
                    if former := board.get(STANDINGS, int(board.summary.get(f"{first_key}/team") or 0)):
                        teams.setdefault(former.team, former.memory["tries"])
                    board.summary |= {first_key: seat.submission, f"{first_key}/team": seat.team}
            else:
                own["wrong"] = sorted([*own["wrong"], seat.submission])
            for team, its_tries in teams.items():
                board.put(self._row(team, its_tries, board.summary, measures))

    def entries(self, standing: Row) -> Iterable[int]:
        return _latest_tries(standing.memory["tries"])

    def _row(self, team: int, tries: Tries, summary: Mapping[str, Cell], measures: Measures) -> Row:
        cells: dict[str, Cell] = {column.key: None for column in problem_columns(measures)}
        minutes, penalty = [], 0
        for problem, own in tries.items():
            text, tone = f"\N{EN DASH} ({len(own['wrong'])})", "bad"
            if own["right"]:
                submission, minute = own["right"]
                wrong = sum(each < submission for each in own["wrong"])
                minutes.append(minute)
                penalty += minute + wrong * self.penalty_minutes
                text, tone = f"{minute} ({wrong + 1})", "good"
                if submission == summary.get(f"first/{problem}"):
                    text, tone = f"{FIRST_MARK} {text}", "best"
            cells |= {f"{PREFIX}{problem}": text, f"{PREFIX}{problem}/tone": tone}
        return Row(
            table=STANDINGS,
            key=team,
            team=team,
            submission=max(_latest_tries(tries)),
            order=(-len(minutes), penalty, max(minutes, default=0)),
            cells={"score": len(minutes), "penalty": penalty, **cells},
            memory={"tries": tries},
        )


def _latest_tries(tries: Tries) -> list[int]:
    return [own["right"][0] if own["right"] else own["wrong"][-1] for own in tries.values()]
