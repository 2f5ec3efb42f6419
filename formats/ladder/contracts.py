"""The contract of a schedule with rounds."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, NamedTuple

from competitions.schedules.contract import Schedule
from scoring.ledger import Result


@dataclass(frozen=True, kw_only=True)
class Draw:
    """The inputs of a round's draw. They are saved, and the same inputs must give the same lobbies."""

    seed: str
    strengths: Mapping[int, float]  # by submission: each team's newest that passed; never empty
    seats: Mapping[str, int]  # by problem
    house: Mapping[str, Sequence[int]]  # by problem
    number: int = 1  # of the round
    teams: Mapping[int, int] = field(default_factory=dict)  # by submission
    results: Sequence[Result] = ()  # the phase's matches that count, if the schedule `sees_results`


class Lobby(NamedTuple):
    """One match of a round."""

    problem: str
    seats: tuple[int, ...]  # submissions
    seed: str  # it is published with the match, so it must be a fresh one
    stage: str = ""  # such as "Final"; pages show it, and the scoring gets it as `Result.stage`


class RoundSchedule(Schedule):
    """A schedule that also plays the teams' entries against each other, one round at a time."""

    extension = "ladder"
    uses_fresh_seeds = True

    sees_results: ClassVar[bool] = False
    """Whether it needs `Draw.results`. A round then waits until all earlier matches have public results."""

    def has_finished(self, draw: Draw) -> bool:
        """Return whether the rounds are over, so that this one is not drawn."""
        return False

    @abstractmethod
    def next_round_at(self, opening: datetime, last: datetime | None) -> datetime:
        """Return when the next round is due, given when the phase opened and when its last round started."""

    @abstractmethod
    def draw(self, draw: Draw) -> Iterable[Lobby]:
        """Return the matches of a round."""
