"""The Schedule contract."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import ClassVar, Self

from challenges.contracts.challenge import Challenge
from scoring.plugin import Plugin, SettingsError
from scoring.values import Status


class Purpose(StrEnum):
    """Why a run is played, which decides whether it counts and who may read its log."""

    SCREEN = "screen"  # nothing is played; Podium plans it before it asks the schedule
    REVIEW = "review"  # a model reads the entry; Podium plans this too, if the competition asks for it
    TRIAL = "trial"  # on public seeds, so its team may read its log; it does not count
    PRACTICE = "practice"  # on a development case, or a match that a team asked for; it cannot be failed
    SCORE = "score"
    FINAL = "final"  # it counts only in the final, and only organizers know of it
    CHECK = "check"  # of a reference entry or a case, for the organizer; it has no seats


class Priority(IntEnum):
    """The order in which workers take runs. Within one priority, teams take turns."""

    PROMPT = 0
    BOARD = 1  # many runs that a live board waits for
    BULK = 2
    SPARE = 3  # runs that an organizer repeats


RETRIES = 4


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """A run that should exist."""

    key: str  # a run is made once for each key in a phase, however often it is planned
    problem: str
    purpose: Purpose
    seats: tuple[int, ...]  # submissions, by number
    seeds: tuple[str, ...] = ()
    case: int | None = None  # from `Situation.cases`
    priority: Priority = Priority.PROMPT
    at_once: int = 0  # it waits while its team has this many runs going; 0 means no limit
    retries: int = RETRIES  # after the platform's failures
    stage: str = ""  # for a match: its part of a tournament, such as "Final", in up to 80 characters
    match: int | None = None  # a number from `queueing.reserve_matches`; by default the next free one
    is_hidden: bool = False  # only organizers know of the run, until `hidden_runs.reveal`

    @classmethod
    def alone(cls, purpose: Purpose, submission: int, problem: str, seeds: tuple[str, ...] = ()) -> Self:
        """Plan a submission's only run of this purpose on a problem, with no other seat."""
        key = f"{purpose}/{submission}/{problem}"
        return cls(key=key, problem=problem, purpose=purpose, seats=(submission,), seeds=seeds)

    def numbered(self, index: int) -> Self:
        """Return a copy with the index added to its key, to tell apart runs that would share a key."""
        return replace(self, key=f"{self.key}/{index}")


@dataclass(frozen=True)
class Candidate:
    """A submission that passed screening and has no verdict yet."""

    number: int
    runs: Mapping[str, Status | None]  # by key; None while unfinished


@dataclass(frozen=True, kw_only=True)
class Situation:
    """The facts that a schedule makes its plan from."""

    now: datetime
    problems: Mapping[str, Challenge]
    hidden_seeds: tuple[str, ...]  # the phase's
    candidates: Sequence[Candidate]
    house: Mapping[str, Sequence[int]] = field(default_factory=dict)  # house bots' submissions, by problem
    cases: Mapping[str, Sequence[int]] = field(default_factory=dict)  # the phase's case ids, by split

    def own_run(
        self, purpose: Purpose, candidate: Candidate, problem: str, seeds: tuple[str, ...]
    ) -> PlannedRun:
        """Plan a run with the candidate in the first seat, and house bots in any others."""
        run, seats = PlannedRun.alone(purpose, candidate.number, problem, seeds), self.problems[problem].seats
        return replace(run, seats=(*run.seats, *tuple(self.house.get(problem, ())) * seats)[:seats])

    def trials(self, candidate: Candidate) -> list[PlannedRun]:
        """Plan the candidate's trial for each problem, on the first public seed."""
        return [
            self.own_run(Purpose.TRIAL, candidate, problem, (challenge.public_seeds[0],))
            for problem, challenge in self.problems.items()
        ]


class Schedule(Plugin):
    """A plugin that decides which runs should exist."""

    plays_final: ClassVar[bool] = False
    """Whether `plan_final` plans runs of the teams' final entries."""

    uses_fresh_seeds: ClassVar[bool] = False
    """Whether no seed that counts is played twice."""

    entries_name_problem: ClassVar[bool] = False
    """Whether each entry is for one problem. `Situation.problems` then has only the candidate's."""

    plays_earlier_entries: ClassVar[bool] = False
    """Whether a phase plays the entries of earlier phases, and keeps its own uploads for later ones."""

    scoring_needed: ClassVar[str] = ""
    """The name of the only scoring that can rank its results. A phase gets that scoring by default."""

    def check(self, problems: Mapping[str, Challenge]) -> None:
        """Check that these problems can be scheduled. Raise SettingsError, with the reason, if not."""
        for problem, challenge in problems.items():
            if challenge.schedule_needed:
                raise SettingsError(f"{problem} {challenge.schedule_needed}.")
            if challenge.seats > 1 and not challenge.house_bots:
                raise SettingsError(f"{problem} has {challenge.seats} seats, and no house bots to fill them.")

    def plan_final(self, situation: Situation) -> Iterable[PlannedRun]:
        """Return the runs of a final, whose candidates are the teams' final entries."""
        return ()

    def hurried(self, seconds: float) -> Self:
        """Return a copy of the schedule that never waits longer than this, for a demo or a rehearsal."""
        return self

    @abstractmethod
    def plan(self, situation: Situation) -> Iterable[PlannedRun]:
        """Return the runs that should exist. Podium calls this whenever a candidate has no unfinished run.

        If the plan has no new run, the candidate gets its verdict.
        """
