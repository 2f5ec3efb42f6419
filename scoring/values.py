"""What a run measures and how it ends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Metrics = Mapping[str, float]
"""The value of each metric that one seat achieved, by name."""
CaseScores = Mapping[str, float | None]
"""The score on each case, by the case's name. None means that the entry did not pass the case."""


class Status(StrEnum):
    """How a run ended for the entry. Every status except SUCCEEDED is the entry's fault."""

    SUCCEEDED = "succeeded"
    REJECTED = "rejected"
    FAILED = "failed"
    TIMED_OUT = "timed_out"


@dataclass(frozen=True)
class Metric:
    """A number that a challenge measures. The first is the score, and the rest break ties in order."""

    name: str
    better: Literal["higher", "lower"] = "higher"
    decimals: int | None = None  # how many a page shows; by default all
    over_cases: Literal["sum", "mean"] = "sum"  # how the values of an entry's cases are combined
    unit: str = ""  # follows its value on a page, such as "%"
    is_minor: bool = False  # a board may leave it out
    is_optional: bool = False  # an outcome may lack it, and then loses the tie
    title: str = ""  # by default made from the name

    @property
    def label(self) -> str:
        words = self.name.replace("_", " ")
        return self.title or words[:1].upper() + words[1:]

    def shown(self, value: float) -> str:
        return f"{value:,}{self.unit}" if self.decimals is None else f"{value:,.{self.decimals}f}{self.unit}"

    def merit(self, value: float) -> float:
        """Return the value, negated if lower is better, so that more is always better."""
        return value if self.better == "higher" else -value


@dataclass(frozen=True, init=False)
class Outcome:
    """What each seat achieved: `Outcome(guesses=7)` for one, `Outcome({...}, {...})` for several."""

    seats: tuple[Metrics, ...]
    cases: CaseScores = field(repr=False)  # of the first seat, if the run played several cases

    def __init__(self, /, *seats: Metrics, **metrics: float) -> None:
        if seats and metrics:
            raise TypeError("Give an Outcome either a mapping for each seat or one seat's metrics.")
        object.__setattr__(self, "seats", seats or (metrics,))
        object.__setattr__(self, "cases", {})

    def on_cases(self, cases: CaseScores) -> "Outcome":
        """Return a copy that also gives the scoring each case's score."""
        copy = Outcome(*self.seats)
        object.__setattr__(copy, "cases", dict(cases))
        return copy
