"""A season of windows, in each of which a bot picks the waves that suit it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from pydantic import Field, model_validator

from challenges.contracts.challenge import Challenge
from formats.season.contracts.schedule import CalendarSchedule, PlannedSubRound, PlannedWindow
from scoring.plugin import SettingsError

Hours = Annotated[float, Field(ge=0, le=366 * 24)]
MAX_SUB_ROUNDS = 1000


class Windows(CalendarSchedule):
    """Windows split into waves. A wave runs each challenge once, and a bot plays each once in a window."""

    window_count: int = Field(default=3, ge=1, description="The windows in a season.")
    lead_hours: Hours = Field(default=24, description="From the phase's start to the first window.")
    window_every_hours: Hours = Field(default=168, description="From one window's start to the next.")
    window_hours: Hours = Field(default=72, description="A window's length. 0 ends it with its last wave.")
    waves: int = Field(default=6, ge=1, description="The waves in a window.")
    wave_every_hours: Hours = Field(default=12, description="From one wave's start to the next.")
    play_minutes: float = Field(default=15, gt=0, le=10_000, description="The length of a sub-round.")
    margin_minutes: float = Field(default=5, ge=0, le=10_000, description="The gap between sub-rounds.")
    join_minutes: float = Field(default=5, gt=0, description="How long a sub-round can be joined for.")

    @model_validator(mode="after")
    def _gate_is_within_play(self) -> Self:
        if self.join_minutes > self.play_minutes:
            raise ValueError("join_minutes cannot be more than play_minutes")
        return self

    def check(self, problems: Mapping[str, Challenge]) -> None:
        super().check(problems)
        if (count := self.window_count * self.waves * len(problems)) > MAX_SUB_ROUNDS:
            raise SettingsError(f"That makes {count:,} sub-rounds, and a phase can have {MAX_SUB_ROUNDS:,}.")
        wave = len(problems) * (self.play_minutes + self.margin_minutes) / 60
        needed = (self.waves - 1) * max(self.wave_every_hours, wave) + wave
        if self.window_hours and needed > self.window_hours + 1e-9:
            raise SettingsError(
                f"The waves take {needed:g} hours, and window_hours is {self.window_hours:g}."
            )

    def windows(
        self, opening: datetime, problems: Sequence[str], kept: Sequence[datetime]
    ) -> Iterator[PlannedWindow]:
        """Yield the windows. Starts keep their time of day when the clocks change, and never overlap."""
        free_from = kept[-1] if kept else opening.astimezone(UTC)
        for index in range(len(kept), self.window_count):
            due = opening + timedelta(hours=self.lead_hours + index * self.window_every_hours)
            opens_at = free_from = max(due.astimezone(UTC), free_from)
            sub_rounds: list[PlannedSubRound] = []
            for wave in range(self.waves):
                due = opens_at.astimezone(opening.tzinfo) + timedelta(hours=wave * self.wave_every_hours)
                sub_rounds += self._wave(wave + 1, max(due.astimezone(UTC), free_from), problems)
                free_from = sub_rounds[-1].results_at
            free_from = max(free_from, opens_at + timedelta(hours=self.window_hours))
            yield PlannedWindow(opens_at=opens_at, closes_at=free_from, sub_rounds=sub_rounds)

    def hurried(self, seconds: float) -> Self:
        """Return a copy whose windows and waves follow back to back. The time to play is unchanged."""
        gaps = dict.fromkeys(["window_every_hours", "window_hours", "wave_every_hours"], 0)
        return self.model_copy(update={**gaps, "lead_hours": min(self.lead_hours, seconds / 3600)})

    def _wave(self, wave: int, start: datetime, problems: Sequence[str]) -> Iterator[PlannedSubRound]:
        spacing = timedelta(minutes=self.play_minutes + self.margin_minutes)
        for index, problem in enumerate(problems):
            opens_at = start + index * spacing
            yield PlannedSubRound(
                wave=wave,
                problem=problem,
                opens_at=opens_at,
                gate_closes_at=opens_at + timedelta(minutes=self.join_minutes),
                deadline_at=opens_at + timedelta(minutes=self.play_minutes),
                results_at=start + len(problems) * spacing,
            )
