"""Works out when a team may submit again, as a pure function of its history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

IN_FLIGHT_RETRY_SECONDS = 5

PRACTICE_LIMIT = 10  # the default number of practice matches for a team in an hour


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """A phase's limits. Zero turns one off."""

    cooldown_seconds: int
    failure_limit: int
    failure_window_seconds: int
    in_flight_limit: int
    daily_limit: int = 0
    total_limit: int = 0

    def waived(self) -> Self:
        """Return the limits that still apply to an extra entry that the organizer has granted."""
        return replace(self, cooldown_seconds=0, failure_limit=0, daily_limit=0, total_limit=0)


@dataclass(frozen=True, kw_only=True)
class History:
    """A team's submissions in a phase, except those that the platform broke."""

    in_flight: int
    last_scored: datetime | None
    failures: Sequence[datetime]
    today: int = 0  # by the competition's time zone
    day_ends_at: datetime | None = None
    total: int = 0


@dataclass(frozen=True)
class Wait:
    code: str
    reason: str
    seconds: int | None  # None if waiting does not help


def wait_for(allowance: Allowance, history: History, now: datetime) -> Wait | None:
    """Return the longest wait that any limit imposes, or None."""
    if 0 < allowance.total_limit <= history.total:
        return Wait("total_limit", f"You have used this phase's {allowance.total_limit} submission(s).", None)
    waits = []
    if 0 < allowance.in_flight_limit <= history.in_flight:
        reason = "Your last entry is still being evaluated, so submit again when it has its verdict."
        waits.append(Wait("in_flight", reason, IN_FLIGHT_RETRY_SECONDS))
    scored_at = history.last_scored
    if scored_at and (left := _seconds_left(scored_at, allowance.cooldown_seconds, now)) > 0:
        reason = f"A scored entry starts a cooldown of {format_duration(allowance.cooldown_seconds)}"
        waits.append(_wait("cooldown", reason, left))
    if 0 < allowance.failure_limit <= len(history.failures):
        oldest_counted = sorted(history.failures)[-allowance.failure_limit]
        if (left := _seconds_left(oldest_counted, allowance.failure_window_seconds, now)) > 0:
            window = format_duration(allowance.failure_window_seconds)
            reason = f"You are at the limit of {allowance.failure_limit} failed entries in {window}"
            waits.append(_wait("failure_limit", reason, left))
    if history.day_ends_at and 0 < allowance.daily_limit <= history.today:
        reason = f"You have used today's {allowance.daily_limit} submission(s)"
        waits.append(_wait("daily_limit", reason, _seconds_left(history.day_ends_at, 0, now)))
    return max(waits, key=lambda wait: wait.seconds or 0, default=None)


def _wait(code: str, reason: str, seconds: int) -> Wait:
    return Wait(code, f"{reason}, so submit again in {format_duration(seconds)}.", seconds)


def _seconds_left(since: datetime, seconds: int, now: datetime) -> int:
    return math.ceil((since + timedelta(seconds=seconds) - now).total_seconds())


def format_duration(seconds: int) -> str:
    """Format a duration, as in "1 h 30 min"."""
    parts = {"h": seconds // 3600, "min": seconds // 60 % 60, "s": seconds % 60}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count) or "0 s"
