"""The inputs and the outputs of a stage's rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from scoring.board import Cell
from scoring.ledger import Result
from scoring.placing import Placing

Pair = tuple[int, int | None]  # two teams, or a team with a bye


@dataclass(frozen=True)
class Lineup:
    """Who plays a stage."""

    entries: Mapping[int, int]  # each team's submission, the best seed first
    pairings: Sequence[Sequence[Pair]] = ()  # by round, if each round is paired after the one before
    disqualified: frozenset[int] = frozenset()

    @cached_property
    def seeds(self) -> dict[int, int]:
        return {team: seed for seed, team in enumerate(self.entries, 1)}

    def as_json(self) -> dict[str, Any]:
        return {
            "entries": [list(each) for each in self.entries.items()],
            "pairings": [[list(pair) for pair in pairs] for pairs in self.pairings],
            "disqualified": sorted(self.disqualified),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        pairings = [list(map(tuple, pairs)) for pairs in data["pairings"]]
        return cls(dict(data["entries"]), pairings, frozenset(data["disqualified"]))


class GameKey(NamedTuple):
    """What identifies a game in the ledger. A game stands for as long as the stage needs this key."""

    stage: str  # such as "Final, game 2"; the ledger stores it, so the wording must never change
    seats: tuple[int, ...]  # submissions


class Game(NamedTuple):
    """A game's result, for the first seat."""

    number: int  # of its match in the ledger
    points: float  # 1 for a win, 0.5 for a draw
    margin: float  # by how much its score was better


Games = Mapping[GameKey, Game]


def game_of(result: Result, placing: Placing) -> tuple[GameKey, Game] | None:
    """Return the result as a game, or None if a seat's team is disqualified."""
    if len(result.seats) != 2:
        return None
    places, score = placing.places([seat.metrics for seat in result.seats]), placing.metrics[0]
    first, second = (score.merit(seat.metrics[score.name]) for seat in result.seats)
    key = GameKey(result.stage, tuple(seat.submission for seat in result.seats))
    return key, Game(result.match or result.number, (places[1] - places[0] + 1) / 2, first - second)


def first_of_each(games: Iterable[tuple[GameKey, Game]]) -> Games:
    """Return the games by key. If a void game was played again and then restored, the original counts."""
    return dict(sorted(games, key=lambda each: -each[1].number))


@dataclass
class Series:
    """The games between two teams. Figures are for the first team, and then the second."""

    games: list[Game] = field(default_factory=list)  # each for the first team
    due: list[tuple[int, GameKey]] = field(default_factory=list)  # the games to play now, with their indexes
    is_decided: bool = False
    winner: int | None = None  # 0 or 1; None for a draw
    decided_by: Literal["games", "score", "seed", "bye", "walkover"] = "games"

    @property
    def points(self) -> tuple[float, float]:
        first = sum(game.points for game in self.games)
        return first, len(self.games) - first


@dataclass(kw_only=True)
class Match:
    slot: int  # its place among all the matches that the stage could have, from 0
    name: str  # such as "Final"; several matches of a round may share it
    section: str = ""  # a group, or a side of the bracket
    round: str
    teams: tuple[int | None, int | None]  # None for a bye, or a team that is not known yet
    sources: tuple[str, str] = ("", "")  # where a team that is not known yet will come from
    series: Series

    @property
    def winner(self) -> int | None:
        return None if self.series.winner is None else self.teams[self.series.winner]


class Standing(NamedTuple):
    team: int
    order: tuple[float, ...]  # the smallest ranks first
    cells: dict[str, Cell]


@dataclass(frozen=True)
class Progress:
    """The state of a stage."""

    matches: Sequence[Match]
    standings: Sequence[Standing]  # best first, without disqualified teams
    is_over: bool
