"""Reads the queue: which runs may start, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions.compiled_queries import compiled
from competitions.models import Run, Submission

STALLED_AFTER = timedelta(seconds=10)


def due(state: str, now: datetime | None = None) -> QuerySet[Run]:
    """Return the queued runs whose time has come, or the running ones whose lease has ended, in turn."""
    return Run.objects.filter(state=state, due_at__lte=now or timezone.now()).order_by(*Run.IN_TURN)


def ready() -> QuerySet[Run]:
    """Return the queued runs that may start now."""
    if full := _full_teams():
        waiting = Submission.objects.filter(team__in=full).values("pk")
        return due(Run.State.QUEUED).exclude(at_once__gt=0, submission__in=waiting)
    return due(Run.State.QUEUED)


def first(only: Q, just_queued: Sequence[Run]) -> Run | None:
    """Return the first ready run that matches `only`, with its phase. It may be one of `just_queued`."""
    if only or _full_teams():
        return ready().filter(only).select_related("phase__competition", "problem").first()
    if not (keys := _first_key(timezone.now())):
        return None
    [key] = keys
    found = [run for run in just_queued if run.pk == key] or _with_phase(key)
    return found[0] if found else None


@compiled
def expired(now: datetime) -> QuerySet[Run, tuple[Any, ...]]:
    """Return the id and the competition of each run whose lease has ended."""
    return due(Run.State.RUNNING, now).values_list("pk", "phase__competition")


def place_in_queue(submission: Submission) -> int | None:
    """Return the queue position of the submission's next run, from 1, or None if it is running or has none.

    Also return None while the board is frozen, because the position would count rivals' hidden entries.
    """
    if submission.phase.hides(timezone.now()):
        return None
    own = Run.objects.filter(submission=submission, state__in=Run.UNFINISHED)
    run = own.order_by("-state", *Run.IN_TURN).first()  # a running one first
    if run is None or run.state == Run.State.RUNNING:
        return None
    is_earlier = Q(due_at__lt=run.due_at) | Q(due_at=run.due_at, pk__lt=run.pk)
    is_earlier = Q(turn__lt=run.turn) | Q(turn=run.turn) & is_earlier
    return 1 + ready().filter(Q(priority__lt=run.priority) | Q(priority=run.priority) & is_earlier).count()


def is_stalled() -> bool:
    """Return whether a run has waited for a while, and no worker has claimed or renewed any run since."""
    now, lease = timezone.now(), timedelta(seconds=settings.PODIUM_LEASE_SECONDS)
    since = now - max(STALLED_AFTER, lease / 2)
    # A finished run keeps the end of its last lease.
    worked_on = Run.objects.filter(state__in=(Run.State.RUNNING, Run.State.DONE), due_at__gt=since + lease)
    return ready().filter(due_at__lte=since).exists() and not worked_on.exists()


@compiled
def _first_key(now: datetime) -> QuerySet[Run, int]:
    return due(Run.State.QUEUED, now).values_list("pk", flat=True)[:1]


@compiled
def _with_phase(run: int) -> QuerySet[Run]:
    return Run.objects.filter(pk=run).select_related("phase__competition", "problem")


def _full_teams() -> list[int]:
    """Return the teams that have as many runs going as one of those runs allows."""
    limits = defaultdict(list)
    for team, at_once in _limited_runs():
        limits[team].append(at_once)
    return [team for team, running in limits.items() if len(running) >= min(running)]


@compiled
def _limited_runs() -> QuerySet[Run, tuple[Any, ...]]:
    limited = Run.objects.filter(state=Run.State.RUNNING, at_once__gt=0).order_by()
    return limited.values_list("submission__team", "at_once")
