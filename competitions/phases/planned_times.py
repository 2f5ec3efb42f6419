"""Remembers a competition's times from before the control room moved them. A copy uses these.

`Phase.planned_times` maps each time's name to seconds. The start counts from the end of the phase before,
and the end and the freeze count from the start. A time that is missing from it has not been moved.
"""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from competitions.models import Phase

TIMES = ("starts_at", "ends_at", "board_frozen_at")


def remember(phase: Phase) -> None:
    """Store each phase's planned times. Call this under the competition's lock, before moving any time."""
    for each, plan in _plans(list(phase.competition.phases.all())):
        Phase.objects.filter(pk=each.pk).update(planned_times=plan)
    phase.refresh_from_db(fields=["planned_times"])


def forget(phase: Phase, names: Collection[str]) -> None:
    """Make these times, which were typed in Settings, the new plan. The caller saves the phase."""
    phase.planned_times = {name: value for name, value in phase.planned_times.items() if name not in names}


def as_planned(phases: list[Phase]) -> Iterator[dict[str, datetime | None]]:
    """Yield each phase's planned times by name, counted from the first phase's actual start."""
    previous_end = phases[0].starts_at
    for (phase, plan), following in zip(_plans(phases), [*phases[1:], None], strict=True):
        start = previous_end + timedelta(seconds=plan["starts_at"] or 0)
        end, freeze = _after(start, plan["ends_at"]), _after(start, plan["board_frozen_at"])
        if following and not end:  # only the last phase can be without an end
            end = _after(start, _seconds(phase.starts_at, phase.ends_at))
        is_inside = freeze and start <= freeze and (end is None or freeze < end) and not phase.is_blind
        yield {"starts_at": start, "ends_at": end, "board_frozen_at": freeze if is_inside else None}
        previous_end = end or start


def _plans(phases: list[Phase]) -> Iterator[tuple[Phase, dict[str, float | None]]]:
    previous_end = None
    for phase in phases:
        actual = {
            "starts_at": _seconds(previous_end, phase.starts_at),
            "ends_at": _seconds(phase.starts_at, phase.ends_at),
            "board_frozen_at": _seconds(phase.starts_at, phase.board_frozen_at),
        }
        yield phase, actual | phase.planned_times
        previous_end = phase.ends_at


def _seconds(earlier: datetime | None, later: datetime | None) -> float | None:
    return (later - earlier).total_seconds() if earlier and later else None


def _after(start: datetime, seconds: float | None) -> datetime | None:
    return None if seconds is None else start + timedelta(seconds=seconds)
