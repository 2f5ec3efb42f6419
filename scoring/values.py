"""What a run measures and how it ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Metrics = Mapping[str, float]


class Status(StrEnum):
    """How a run ended, as far as the entry is concerned. All but the first are the entry's fault."""

    SUCCEEDED = "succeeded"
    REJECTED = "rejected"
    FAILED = "failed"
    TIMED_OUT = "timed_out"


@dataclass(frozen=True)
class Metric:
    """A number that a challenge measures. Its first is the score, and the others break ties in order."""

    name: str
    better: Literal["higher", "lower"] = "higher"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def merit(self, value: float) -> float:
        """The value, turned so that more is better."""
        return value if self.better == "higher" else -value


@dataclass(frozen=True, init=False)
class Outcome:
    """What each seat achieved: `Outcome(guesses=7)` for one, `Outcome({...}, {...})` for several."""

    seats: tuple[Metrics, ...]

    def __init__(self, /, *seats: Metrics, **metrics: float) -> None:
        if seats and metrics:
            raise TypeError("Give an Outcome either a mapping for each seat or one seat's metrics.")
        object.__setattr__(self, "seats", seats or (metrics,))
