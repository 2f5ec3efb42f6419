"""When a team may submit again: a pure function of its history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

IN_FLIGHT_RETRY_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """A phase's limits. Zero turns one off."""

    cooldown_seconds: int
    failure_limit: int
    failure_window_seconds: int
    in_flight_limit: int
    daily_limit: int = 0

    def waived(self) -> Self:
        """What is left of them for an extra entry that the organizer has granted."""
        return replace(self, cooldown_seconds=0, failure_limit=0, daily_limit=0)


@dataclass(frozen=True, kw_only=True)
class History:
    """A team's submissions in a phase. Those that the platform broke are not in it."""

    in_flight: int
    last_scored: datetime | None
    failures: Sequence[datetime]
    today: int = 0  # by the competition's time zone
    day_ends_at: datetime | None = None


@dataclass(frozen=True)
class Wait:
    code: str
    reason: str
    seconds: int


def wait_for(allowance: Allowance, history: History, now: datetime) -> Wait | None:
    """The longest wait that a limit imposes, if any does."""
    waits = []
    if 0 < allowance.in_flight_limit <= history.in_flight:
        reason = "Your last entry is still being evaluated, so submit again when it has its verdict."
        waits.append(Wait("in_flight", reason, IN_FLIGHT_RETRY_SECONDS))
    if history.last_scored and (left := _left(history.last_scored, allowance.cooldown_seconds, now)) > 0:
        reason = f"A scored entry starts a cooldown of {spell(allowance.cooldown_seconds)}"
        waits.append(Wait("cooldown", f"{reason}, so submit again in {spell(left)}.", left))
    if 0 < allowance.failure_limit <= len(history.failures):
        decisive = sorted(history.failures)[-allowance.failure_limit]
        if (left := _left(decisive, allowance.failure_window_seconds, now)) > 0:
            reason = f"You are at the limit of {allowance.failure_limit} failed entries"
            window = spell(allowance.failure_window_seconds)
            waits.append(
                Wait("failure_limit", f"{reason} in {window}, so submit again in {spell(left)}.", left)
            )
    if history.day_ends_at and 0 < allowance.daily_limit <= history.today:
        left = _left(history.day_ends_at, 0, now)
        reason = (
            f"You have used today's {allowance.daily_limit} submission(s), so submit again in {spell(left)}."
        )
        waits.append(Wait("daily_limit", reason, left))
    return max(waits, key=lambda wait: wait.seconds, default=None)


def _left(since: datetime, seconds: int, now: datetime) -> int:
    return math.ceil((since + timedelta(seconds=seconds) - now).total_seconds())


def spell(seconds: int) -> str:
    """A duration such as "1 h 30 min"."""
    parts = {"h": seconds // 3600, "min": seconds // 60 % 60, "s": seconds % 60}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count) or "0 s"
