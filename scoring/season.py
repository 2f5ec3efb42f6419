"""The sum of each challenge's best result, with ties that neither time nor chance decides."""

import math
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from pydantic import Field

from scoring.board import Board, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import MULTI_MODEL, Division, Result
from scoring.plugin import SettingsError
from scoring.values import Metric

UNRANKED = 2**31
UNPLAYED: Mapping[str, Any] = {"best": {}, "windows": {}}


class Season(Scoring):
    """Teams rank by the sum of their best score in each challenge.

    Ties go by the sums of those results' other metrics, then by the total in the window before the latest,
    then by the rank in the phase before, and then to the team that registered first.
    """

    looks_back = True

    division_minimum: int = Field(
        default=32, ge=0, description="A division with fewer bots that played every challenge is provisional."
    )

    def tables(self, measures: Measures) -> Sequence[Table]:
        score, *others = _metrics(measures)
        if score.better != "higher":
            raise SettingsError("A season adds scores up, so a higher one must be better.")
        bests = (Column(f"best/{problem}", problem, score.decimals) for problem in measures.problems)
        columns = (Column("score", "Total", score.decimals), *bests, *map(Column.of, others))
        labels = (metric.label.lower() for metric in others)
        ties = ", ".join([*labels, "the previous window", "the previous season"])
        note = f"The best score in each challenge counts. Ties go by {ties}, and the order of registration."
        return [Table(STANDINGS, "Standings", columns, note=note, links_to="team")]

    def headlines(self, measures: Measures) -> Sequence[Column]:
        return [Column("window", "Results up to window"), Column("counted", "Attempts counted")]

    def least_for_a_title(self) -> int:
        return self.division_minimum

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        metrics, window = _metrics(measures), result.window or 0
        latest = int(board.summary.get("window") or 0)
        if window > latest:  # the previous window has changed, so every team's tie-break changes
            latest = board.summary["window"] = window
            for row in board.ranked(STANDINGS):
                board.put(_row(row.team, row.memory, latest, measures))
        for seat in result.seats:
            old = board.get(STANDINGS, seat.team)
            memory = dict(old.memory if old else UNPLAYED)
            division = list(seat.division or ())
            played = {"metrics": dict(seat.metrics), "submission": seat.submission, "division": division}
            results = filter(None, [memory["best"].get(result.problem), played])
            best = max(results, key=lambda each: _merit(each, metrics))
            memory["best"] = {**memory["best"], result.problem: best}
            scores, score = dict(memory["windows"].get(str(window), {})), seat.metrics[metrics[0].name]
            scores[result.problem] = max(score, scores.get(result.problem, score), key=metrics[0].merit)
            memory["windows"] = {**memory["windows"], str(window): scores}
            board.put(_row(seat.team, memory, latest, measures))
        board.summary["counted"] = int(board.summary.get("counted") or 0) + 1


def _metrics(measures: Measures) -> Sequence[Metric]:
    first, *others = map(list, measures.problems.values())
    if any(metrics != first for metrics in others):
        raise SettingsError("A season adds its problems up, so they must all have the same metrics.")
    return first


def _row(team: int, memory: Mapping[str, Any], latest: int, measures: Measures) -> Row:
    metrics, counted = _metrics(measures), sorted(memory["best"].values(), key=itemgetter("submission"))
    bests = {problem: best["metrics"] for problem, best in memory["best"].items()}
    sums = {metric.name: _sum([best[metric.name] for best in bests.values()]) for metric in metrics}
    score = metrics[0].name
    best_cells = {f"best/{problem}": bests.get(problem, {}).get(score) for problem in measures.problems}
    return Row(
        table=STANDINGS,
        key=team,
        team=team,
        submission=counted[-1]["submission"],
        order=(
            *(-metric.merit(sums[metric.name]) for metric in metrics),
            -_sum(list(memory["windows"].get(str(latest - 1), {}).values())),
            measures.previous.get(team, UNRANKED),
            team,  # teams are numbered as they register
        ),
        cells={**sums, "score": sums[score], **best_cells},
        memory=memory,
        division=_division([best["division"] for best in counted]),
        is_qualified=bests.keys() >= measures.problems.keys(),
    )


def _merit(played: Mapping[str, Any], metrics: Sequence[Metric]) -> list[float]:
    return [*(metric.merit(played["metrics"][metric.name]) for metric in metrics), played["submission"]]


def _division(divisions: list[list[str]]) -> Division | None:
    """Return the total's division. It is a model's only if that model made every best result."""
    if not all(divisions):
        return None
    return Division(*divisions[-1]) if len({key for key, _ in divisions}) == 1 else MULTI_MODEL


def _sum(values: Sequence[float]) -> float:
    """Add up values so that totals that are equal in decimals tie, whatever the order of addition."""
    return sum(values) if all(isinstance(value, int) for value in values) else round(math.fsum(values), 9)
