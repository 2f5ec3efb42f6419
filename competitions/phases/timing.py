"""Opens, pauses, extends and ends phases. Each function may raise Refusal, and then changes nothing."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from competitions.models import Competition, Ledger, Phase
from competitions.models.phase import EPOCH
from competitions.phases import lookup, planned_times
from competitions.refusal import Refusal
from competitions.setup import definitions


@transaction.atomic
def open_competition(competition: Competition, *, starts_now: bool) -> None:
    Ledger.lock(competition.pk)
    competition.refresh_from_db()
    if not competition.is_draft:
        raise Refusal("no_change", "It is open already.")
    if reasons := [item.text for item in definitions.extension_checks(competition) if item.blocks_opening]:
        raise Refusal("public_cases", " ".join(["It cannot open yet.", *reasons]))
    if starts_now:
        _move_start(competition, timezone.now().replace(second=0, microsecond=0))
    elif (end := competition.phases.all()[0].ends_at) and end <= timezone.now():
        raise Refusal("not_open", "Its first phase would be over already. Start it now, or change its times.")
    competition.is_draft = False
    competition.save(update_fields=["is_draft"])


def start_tomorrow(competition: Competition) -> None:
    """Move a new draft's start to this hour tomorrow, so that it does not pass while the draft is set up."""
    local = timezone.now().astimezone(ZoneInfo(competition.time_zone)) + timedelta(days=1)
    _move_start(competition, local.replace(minute=0, second=0, microsecond=0))


def _move_start(competition: Competition, start: datetime) -> None:
    """Move all phases by the same amount, so that the first starts at `start`."""
    phases = list(competition.phases.all())
    _move(phases, start - phases[0].starts_at)
    definitions.complete(competition)


@transaction.atomic
def pause(phase: Phase) -> None:
    """Pause the phase, so that no upload, attempt or round begins. Those that have begun still finish."""
    if (phase := lookup.lock_phase(phase)).state(now := timezone.now()) not in ("open", "frozen"):
        raise Refusal("not_open", "Only a phase that is going on can be paused.")
    phase.paused_at = now
    _save(phase)


@transaction.atomic
def resume(phase: Phase, *, gives_time_back: bool) -> None:
    if (paused_at := (phase := lookup.lock_phase(phase)).paused_at) is None:
        raise Refusal("no_change", "The phase is not paused.")
    phase.paused_at = None
    if gives_time_back and phase.ends_at:
        _extend(phase, timedelta(seconds=round((timezone.now() - paused_at).total_seconds())), paused_at)
    _save(phase)


@transaction.atomic
def extend(phase: Phase, minutes: int) -> None:
    """Move the end later. If it has passed, the minutes count from now, so that the phase opens again."""
    phase, now = lookup.lock_phase(phase), timezone.now().replace(microsecond=0)
    overdue = max(now - (phase.ends_at or now), timedelta())
    _extend(phase, overdue + timedelta(minutes=minutes), now)
    _save(phase)


@transaction.atomic
def begin_now(phase: Phase) -> None:
    """Start an upcoming phase now, keeping its length."""
    before = (phase := lookup.lock_phase(phase)).previous()
    if phase.state(now := timezone.now()) != "upcoming":
        raise Refusal("no_change", "The phase has started already.")
    if before and (before.paused_at or not before.ends_at or before.ends_at > now):
        raise Refusal("still_open", f"End {before} first.")
    planned_times.remember(phase)
    _move([phase], max(now.replace(microsecond=0), (before and before.ends_at) or EPOCH) - phase.starts_at)
    _save(phase)


@transaction.atomic
def end_now(phase: Phase) -> None:
    if (phase := lookup.lock_phase(phase)).state(now := timezone.now()) in ("upcoming", "closed"):
        raise Refusal("not_open", "Only a phase that is going on can be ended.")
    planned_times.remember(phase)
    # Use whole seconds if possible, so that the time can be typed in Settings.
    end = max(now.replace(microsecond=0), phase.starts_at + timedelta(microseconds=1))
    phase.ends_at, phase.paused_at = min(end, phase.ends_at or end), None
    _save(phase)


def _extend(phase: Phase, by: timedelta, as_of: datetime) -> None:
    """Move the end, and any later phases in the way. A future freeze keeps its distance from the end."""
    if phase.ends_at is None:
        raise Refusal("no_change", "The phase has no end.")
    if phase.has_open_seeds or phase.final_at or phase.final_started_at:
        raise Refusal("not_open", "Its final has begun or its seeds are revealed, so it cannot go on.")
    planned_times.remember(phase)
    if phase.board_frozen_at and as_of < phase.board_frozen_at <= phase.ends_at:
        phase.board_frozen_at += by
    phase.ends_at += by
    later = list(phase.competition.phases.filter(starts_at__gt=phase.starts_at))
    if later and later[0].starts_at < phase.ends_at:
        if any(each.submissions.exists() or each.is_seated for each in later):
            raise Refusal("not_open", f"That would overlap {later[0]}, which has entries already.")
        _move(later, phase.ends_at - later[0].starts_at)


def _move(phases: Iterable[Phase], by: timedelta) -> None:
    for phase in phases:
        for name in planned_times.TIMES:
            if moment := getattr(phase, name):
                setattr(phase, name, moment + by)
        phase.save()


def _save(phase: Phase) -> None:
    phase.save()
    definitions.complete(phase.competition)
