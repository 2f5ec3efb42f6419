"""Ratings that move with every match, and a final that is fitted to all matches at once."""

import bisect
import math
from collections.abc import Iterator, Sequence
from itertools import compress
from statistics import NormalDist

from pydantic import Field

from scoring.board import Board, Column, Row, Table
from scoring.contract import FINAL, HISTORY, STANDINGS, Measures, Scoring
from scoring.ledger import Performance, Result
from scoring.placing import Finisher, Placing
from scoring.plugin import SettingsError

MAX_TEAMS = 1 << 32  # a history row's key is its match number times this, plus its team


class Ladder(Scoring):
    """Each match moves a bot's Elo rating by its margins. The final is a Plackett-Luce fit of all matches."""

    version = "2"
    changes = {"2": "Seats with equal metrics draw, and bots with equal ratings or strengths share a rank."}

    place_bonus: tuple[float, ...] = Field(
        default=(8, 6, 4, 2, 0), description="Added to the challenge's score for first place, second, etc."
    )
    start: float = Field(default=1000, description="Every bot's first rating.")
    scale: float = Field(default=400, gt=0, description="The rating lead that predicts winning 10 to 1.")
    margin: float = Field(default=6, gt=0, description="The score lead that counts as winning 73 to 27.")
    k: float = Field(default=32, gt=0, description="The most that one match moves a rating.")
    uncertainty: float = Field(
        default=350, ge=0, description="A new bot's uncertainty. It is divided by sqrt(1 + games)."
    )
    caution: float = Field(default=2, ge=0, description="Rank by rating minus this many uncertainties.")
    prior: float = Field(
        default=0.1, ge=0, description="How firmly the final pulls strengths together, to keep them finite."
    )
    confidence: float = Field(default=0.95, gt=0, lt=1, description="The level of the final's intervals.")

    def tables(self, measures: Measures) -> Sequence[Table]:
        measures.of_only_problem()
        if measures.seats < 2:
            raise SettingsError("A ladder rates matches, so it needs a challenge with at least two seats.")
        columns = (
            Column("score", "Sure rating", decimals=0),
            Column("rating", "Rating", decimals=0),
            Column("uncertainty", "Uncertainty", decimals=0),
            Column("games", "Games"),
        )
        note = f"The sure rating is the rating minus {self.caution:g} uncertainties, which shrink with games."
        return [Table(STANDINGS, "Standings", columns, note=note, links_to="team", shares_ranks=True)]

    def headlines(self, measures: Measures) -> Sequence[Column]:
        return [Column("matches", "Matches rated")]

    def history(self) -> Column:
        return Column("rating", "Rating", decimals=0)

    def place(self, result: Result) -> tuple[int, ...]:
        return (result.match or result.number,)

    def commutes(self, board: Board, result: Result) -> bool:
        rows = filter(None, (board.get(STANDINGS, seat.team) for seat in result.seats))
        return all(row.memory["last"] < list(self.place(result)) for row in rows)

    def strength(self, standing: Row | None) -> float:
        return float(standing.memory["rating"]) if standing else self.start

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        placing = _placing(measures)
        if len(rated := placing.finishers(result)) < 2:
            return
        before = [board.get(STANDINGS, each.seat.team) for each in rated]
        ratings = [self.strength(row) for row in before]
        score = placing.metrics[0]
        scores = [score.merit(each.seat.metrics[score.name]) + self._bonus(each) for each in rated]
        seats, margin, per_logit = (
            list(zip(scores, ratings, strict=True)),
            self.margin,
            self._points_per_logit,
        )
        for own, (finisher, row) in enumerate(zip(rated, before, strict=True)):
            (points, rating), rivals = seats[own], seats[:own] + seats[own + 1 :]
            surprises = [
                _logistic((points - their_points) / margin) - _logistic((rating - theirs) / per_logit)
                for their_points, theirs in rivals
            ]
            surprise = math.fsum(surprises) / len(surprises)
            games = 1 + (row.memory["games"] if row else 0)
            for new in self._rows(result, finisher.seat, rating, self.k * surprise, games):
                board.put(new)
        board.summary["matches"] = int(board.summary.get("matches") or 0) + 1

    def final_table(self, measures: Measures) -> Table:
        columns = (
            Column("strength", "Strength", decimals=0),
            Column("low", "From", decimals=0),
            Column("high", "To", decimals=0),
            Column("places", "Could be"),
            Column("games", "Games"),
        )
        note = (
            f"Fitted to every match at once, with {self.confidence * 100:g}% intervals. "
            "Where two intervals overlap, the order of those bots is not certain."
        )
        interval = ("low", "high")
        return Table(FINAL, "Final ranking", columns, note, "team", interval=interval, shares_ranks=True)

    def final(self, results: Sequence[Result], measures: Measures) -> Iterator[Row]:
        import numpy as np  # these are slow to import, and only the final needs them

        from scoring.finishing_orders import finishing_orders
        from scoring.plackett_luce import fit

        teams, orders = finishing_orders(results, _placing(measures))
        if not teams:
            return
        games = np.bincount(np.concatenate([group.players.ravel() for group in orders]))
        fitted = fit(orders, len(teams), self.prior)
        strengths = self.start + self._points_per_logit * fitted.strengths
        half_width = self._points_per_logit * NormalDist().inv_cdf((1 + self.confidence) / 2) * fitted.errors
        lows, highs = (strengths - half_width).tolist(), (strengths + half_width).tolist()
        possible = _possible_places(lows, highs, [team not in measures.house for team in teams])
        columns = (strengths.tolist(), lows, highs, possible, games.tolist())
        latest = _latest_submissions(results, teams)
        for team, strength, low, high, places, played in zip(teams, *columns, strict=True):
            yield Row(
                table=FINAL,
                key=team,
                team=team,
                submission=latest[team],
                order=(-round(strength, 4),),  # equal results tie, despite rounding errors in the fit
                cells={"strength": strength, "low": low, "high": high, "places": places, "games": played},
            )

    @property
    def _points_per_logit(self) -> float:
        return self.scale / math.log(10)

    def _bonus(self, finisher: Finisher) -> float:
        """Seats that share a place get the mean of the bonuses for the places that they span."""
        return sum(self.place_bonus[finisher.place - 1 :][: finisher.shared_by]) / finisher.shared_by

    def _rows(self, result: Result, seat: Performance, old: float, change: float, games: int) -> list[Row]:
        team, submission, rating = seat.team, seat.submission, old + change
        uncertainty = self.uncertainty / math.sqrt(1 + games)
        sure = rating - self.caution * uncertainty
        place = self.place(result)
        standing = Row(
            table=STANDINGS,
            key=team,
            team=team,
            submission=submission,
            order=(-sure,),
            cells={"score": sure, "rating": rating, "uncertainty": uncertainty, "games": games},
            memory={"rating": rating, "games": games, "last": list(place)},
        )
        key = place[0] * MAX_TEAMS + team
        cells = {"rating": rating, "change": change, "match": result.match}
        history = Row(table=HISTORY, key=key, team=team, submission=submission, order=(games,), cells=cells)
        return [standing, history]


def _placing(measures: Measures) -> Placing:
    [problem] = measures.problems
    return measures.placing(problem)


def _logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2  # 1 / (1 + e^-value), in a form that cannot overflow


def _latest_submissions(results: Sequence[Result], teams: list[int]) -> dict[int, int]:
    found: dict[int, int] = {}
    missing = set(teams)
    for seat in (seat for result in reversed(results) for seat in result.seats):
        found.setdefault(seat.team, seat.submission)
        missing.discard(seat.team)
        if not missing:
            break
    return found


def _possible_places(lows: list[float], highs: list[float], are_ranked: list[bool]) -> Iterator[str | None]:
    """Yield each bot's range of places. Two bots' order is certain only if their intervals are disjoint."""
    all_lows, all_highs = sorted(compress(lows, are_ranked)), sorted(compress(highs, are_ranked))
    for low, high, is_ranked in zip(lows, highs, are_ranked, strict=True):
        best = 1 + len(all_lows) - bisect.bisect_right(all_lows, high)
        worst = len(all_lows) - bisect.bisect_left(all_highs, low)
        yield None if not is_ranked else str(best) if best == worst else f"{best}\N{EN DASH}{worst}"
