"""The schedule in which every team's newest working entry plays one match in each round."""

import math
import random
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from statistics import pstdev

from pydantic import Field

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import PlannedRun, Situation
from formats.ladder.contracts import Draw, Lobby, RoundSchedule
from scoring.plugin import SettingsError


class Rounds(RoundSchedule):
    """In each round, every team's newest entry that passed its trial plays a match against similar rivals."""

    minutes: float = Field(default=15, ge=0.01, le=1_000_000, description="The time between rounds.")
    chance: float = Field(
        default=0.5,
        ge=0,
        description="How much luck goes into the lobbies, as a share of the spread of the bots' ratings.",
    )

    def check(self, problems: Mapping[str, Challenge]) -> None:
        super().check(problems)
        for problem, challenge in problems.items():
            if challenge.seats < 2:
                raise SettingsError(f"Rounds are made of matches, but {problem} is played alone.")

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            yield from situation.trials(candidate)

    def next_round_at(self, opening: datetime, last: datetime | None) -> datetime:
        """Return a whole number of intervals after the opening, at least half an interval after `last`."""
        if last is None:
            return opening
        interval = timedelta(minutes=self.minutes)
        return opening + interval * math.ceil((last + interval / 2 - opening) / interval)

    def draw(self, draw: Draw) -> Iterator[Lobby]:
        rng = random.Random(draw.seed)
        luck = self.chance * pstdev(draw.strengths.values())
        for problem, seats in draw.seats.items():
            # The second key shuffles bots of equal strength, as all are in the first round.
            strengths = sorted(draw.strengths.items())
            keys = {bot: (rng.gauss(strength, luck), rng.random()) for bot, strength in strengths}
            queue = sorted(keys, key=keys.__getitem__)
            # Only one lobby is short, so that teams meet teams. It can be at any rating level.
            sizes = _shuffled([min(seats, len(queue) - start) for start in range(0, len(queue), seats)], rng)
            for size in sizes:
                bots = [queue.pop() for _ in range(size)]
                if size < seats:
                    bots += (_shuffled(list(draw.house[problem]), rng) * seats)[: seats - size]
                yield Lobby(problem, tuple(_shuffled(bots, rng)), f"{rng.getrandbits(128):032x}")

    def hurried(self, seconds: float) -> "Rounds":
        return self.model_copy(update={"minutes": min(self.minutes, seconds / 60)})


def _shuffled(items: list[int], rng: random.Random) -> list[int]:
    return sorted(items, key=lambda _: rng.random())
