"""A public board during the competition, and a private one that decides it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import quantiles

from pydantic import Field

from scoring.best_score import BestScore, row_of
from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import FINAL, STANDINGS, Measures
from scoring.ledger import Performance, Result
from scoring.values import Metric

NOTE = (
    "Each team's best final entry, on the private part. Move is the change from its public place. The rest "
    "comes from scoring all teams on the same resamples of that part, and holds in 95% of them. Two "
    "neighbours are really apart if the lead of the upper one stays above 0."
)


class PrivateSplit(BestScore):
    """The live board has each team's best public score. The private scores of a few entries decide."""

    version = "1"
    changes = {}

    picks: int = Field(
        default=2, ge=1, le=20, description="A team's entries in the final. Its best one counts."
    )
    publish_after_minutes: int = Field(
        default=5,
        ge=0,
        le=1_000_000,
        description="The private board appears this long after the end. 0 leaves it to the organizer.",
    )

    def tables(self, measures: Measures) -> Sequence[Table]:
        return [Table(STANDINGS, "Public board", self.columns(measures))]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        metrics = measures.of_only_problem(self.metric)
        for seat in result.seats:
            earlier = before.memory["best"] if (before := board.get(STANDINGS, seat.team)) else []
            super().count(board, replace(result, seats=(seat,)), measures)
            best = sorted([*earlier, list(row_of(STANDINGS, seat, metrics).order)])[: self.picks]
            standing = board.get(STANDINGS, seat.team)
            assert standing
            board.put(replace(standing, memory={"best": best}))

    def entries(self, standing: Row) -> Iterable[int]:
        return [order[-1] for order in standing.memory["best"]]

    def final_entries(self) -> int:
        return self.picks

    def final_table(self, measures: Measures) -> Table | None:
        score = self.columns(measures)[0]
        bounds = (replace(score, key="low", label="Low"), replace(score, key="high", label="High"))
        others = (
            Column("move", "Move"),
            Column("places", "Likely places"),
            Column("lead", "Lead over the next"),
        )
        table = Table(FINAL, "Private board", (score, *bounds, *others), NOTE, interval=("low", "high"))
        return table if measures.has_final_cases else None

    def final(self, results: Sequence[Result], measures: Measures) -> Iterator[Row]:
        """A final result's `cases` are its scores on the resamples."""
        metrics = measures.of_only_problem(self.metric)
        public, private = (
            _best([each for each in results if each.is_final is part], metrics) for part in (False, True)
        )
        finalists = {seat.team for seat in private}
        before = {
            team: place
            for place, team in enumerate((each.team for each in public if each.team in finalists), 1)
        }
        draws = [
            name
            for name in (private[0].cases if private else ())
            if all(each.cases.get(name) is not None for each in private)
        ]
        scores = [[seat.cases[name] or 0 for name in draws] for seat in private]
        places = _places(scores, metrics[0])
        for index, seat in enumerate(private):
            row, move = row_of(FINAL, seat, metrics), before.get(seat.team, index + 1) - index - 1
            low, high = _interval(scores[index]) if len(draws) > 1 else [seat.metrics[metrics[0].name]] * 2
            cells: dict[str, Cell] = {"low": low, "high": high, "move": move, "places": None, "lead": None}
            cells["move/tone"] = "good" if move > 0 else "bad" if move else None
            if len(draws) > 1:
                first, *_, last = sorted([index + 1, *map(round, _interval(places[index]))])
                cells["places"] = f"{first} to {last}" if first < last else str(first)
                cells |= _lead(scores[index], scores[index + 1], metrics[0]) if scores[index + 1 :] else {}
            yield replace(row, cells={**row.cells, **cells})


def _best(results: Sequence[Result], metrics: Sequence[Metric]) -> list[Performance]:
    """Return each team's best performance, the best team first."""
    seats = sorted(
        (seat for each in results for seat in each.seats), key=lambda seat: row_of(FINAL, seat, metrics).order
    )
    best: dict[int, Performance] = {}
    for seat in seats:
        best.setdefault(seat.team, seat)
    return list(best.values())


def _places(scores: Sequence[Sequence[float]], metric: Metric) -> list[list[float]]:
    """Return each team's place in each resample. Equal scores share the better place."""
    places: list[list[float]] = [[] for _ in scores]
    for draw in zip(*scores, strict=True):
        ordered = sorted(draw, key=metric.merit, reverse=True)
        place_of = {score: place for place, score in reversed(list(enumerate(ordered, 1)))}
        for own, score in zip(places, draw, strict=True):
            own.append(place_of[score])
    return places


def _lead(upper: Sequence[float], lower: Sequence[float], metric: Metric) -> dict[str, Cell]:
    low, high = _interval([metric.merit(one - other) for one, other in zip(upper, lower, strict=True)])
    text = f"{metric.shown(low + 0.0)} to {metric.shown(high + 0.0)}"
    return {"lead": text, "lead_low": low, "lead_high": high, "lead/tone": "good" if low > 0 else None}


def _interval(values: Sequence[float]) -> tuple[float, float]:
    """Return the 2.5th and the 97.5th percentile."""
    cuts = quantiles(values, n=40, method="inclusive")
    return cuts[0], cuts[-1]
