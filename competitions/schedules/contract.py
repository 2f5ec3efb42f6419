"""The Schedule contract."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from challenges.contract import Challenge
from scoring.plugin import Plugin
from scoring.values import Status


class Purpose(StrEnum):
    SCREEN = "screen"  # nothing is played; Podium plans it before it asks the schedule
    REVIEW = "review"  # likewise, where a competition has a model read its entries
    TRIAL = "trial"  # on public seeds, so its team may read its log; it does not count
    SCORE = "score"


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    key: str  # a run is made once for each key in a phase, however often it is planned
    problem: str
    purpose: Purpose
    seats: tuple[int, ...]  # submissions, by number
    seeds: tuple[str, ...] = ()

    @classmethod
    def alone(cls, purpose: Purpose, submission: int, problem: str, seeds: tuple[str, ...] = ()) -> Self:
        """A submission's one run of this purpose on a problem, with no other seat."""
        key = f"{purpose}/{submission}/{problem}"
        return cls(key=key, problem=problem, purpose=purpose, seats=(submission,), seeds=seeds)


@dataclass(frozen=True)
class Candidate:
    """A submission that passed screening and has no verdict yet."""

    number: int
    runs: Mapping[str, Status | None]  # by key; None while unfinished


@dataclass(frozen=True, kw_only=True)
class Situation:
    now: datetime
    problems: Mapping[str, Challenge]
    hidden_seeds: tuple[str, ...]  # the phase's
    candidates: Sequence[Candidate]


class Schedule(Plugin):
    @abstractmethod
    def plan(self, situation: Situation) -> Iterable[PlannedRun]:
        """The runs that should exist. A candidate gets its verdict once none of its runs is left to do."""
