"""The Challenge contract."""

import random
from abc import abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from challenges.requests import Request
from challenges.submission import SubmissionKind
from sandboxing.contract import Limits
from scoring.plugin import Plugin
from scoring.values import Metric, Outcome

Play = Generator[Request, Any, Outcome]


@dataclass(frozen=True)
class Game:
    """All that may differ between two runs of a challenge, but for the replies."""

    seeds: tuple[str, ...]
    seats: int = 1
    trial: bool = False  # a first run on a public seed that does not count, and may be short

    @cached_property
    def random(self) -> random.Random:
        return random.Random("|".join(self.seeds))


class Challenge(Plugin):
    """What is played, and what each seat achieved."""

    entry: ClassVar[SubmissionKind]
    metrics: ClassVar[Sequence[Metric]]

    public_seeds: ClassVar[Sequence[str]] = ("public",)
    """Played by `podium run`. A trial plays the first."""

    examples: ClassVar[Sequence[Path]] = ()
    """Entries that succeed, from the weakest to the strongest. Demos and rehearsals submit them."""

    rules: ClassVar[Path | None] = None
    """Markdown for the rules page."""

    viewer: ClassVar[Path | None] = None
    """An ES module that exports `mount(element, bytes)`, to play a replay in a page."""

    budget_seconds: float = Field(60, gt=0, description="The time that an entry has for a whole run.")

    @abstractmethod
    def play(self, game: Game) -> Play:
        """Yield requests, get the replies, return the outcome. Do no I/O, and read no clock."""

    def limits(self) -> Limits:
        """What the sandbox of each seat allows."""
        return Limits(wall_seconds=self.budget_seconds + 60)

    @classmethod
    def warm_up(cls) -> None:
        """Load or compile what is slow the first time. A worker calls it once, when it starts."""
