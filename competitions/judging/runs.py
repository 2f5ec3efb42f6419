"""The life of a run: claimed under a lease, renewed, and then finished, retried or given up."""

import os
import uuid
from collections import defaultdict
from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from challenges.runtime.driver import Report
from competitions import blobs
from competitions.boards import board_store
from competitions.judging import planning, queueing, rejudging, results, workers
from competitions.models import Artifact, Batch, Ledger, Phase, Run, Seat, Submission
from competitions.schedules.contract import Purpose

STALLED_AFTER = timedelta(seconds=10)


class LeaseLost(Exception):
    """The run was cancelled or given to another worker, so this one must drop what it has."""


def claim(worker: str = "") -> Run | None:
    """Take the run whose turn it is. The conditional update lets only one worker have it."""
    _requeue_silent()  # here too, in case no clock is running
    stopped: list[int] = []  # their runs wait, and lose no attempt
    while run := (
        _ready().exclude(phase__in=stopped).select_related("phase__competition", "problem").first()
    ):
        if run.phase.competition.stoppage:
            stopped.append(run.phase_id)
            continue
        with transaction.atomic():
            Ledger.lock(run.phase.competition_id)
            still = _ready() if run.at_once else _due(Run.State.QUEUED)
            lease = {"lease": uuid.uuid4(), "due_at": _lease_end(), "tries": run.tries + 1}
            lease |= {"state": Run.State.RUNNING, "worker": worker, "slot_pid": os.getpid()}
            if still.filter(pk=run.pk, tries=run.tries).update(**lease):
                vars(run).update(lease)
                _judged(run).filter(status=Submission.Status.QUEUED).update(status=Submission.Status.RUNNING)
                return run
    return None


def place_in_queue(submission: Submission) -> int | None:
    """1 if its next run is the next to be taken. None while one of its runs goes on, or if none waits.

    Also None while the board is frozen, because the place would count the rivals' hidden entries.
    """
    if submission.phase.hides(timezone.now()):
        return None
    own = Run.objects.filter(submission=submission, state__in=Run.UNFINISHED)
    run = own.order_by("-state", *Run.IN_TURN).first()  # a running one first
    if run is None or run.state == Run.State.RUNNING:
        return None
    is_earlier = Q(due_at__lt=run.due_at) | Q(due_at=run.due_at, pk__lt=run.pk)
    is_earlier = Q(turn__lt=run.turn) | Q(turn=run.turn) & is_earlier
    return 1 + _ready().filter(Q(priority__lt=run.priority) | Q(priority=run.priority) & is_earlier).count()


def is_stalled() -> bool:
    """Whether a run has waited for a while, and no worker has claimed or renewed any run in that time."""
    now, lease = timezone.now(), timedelta(seconds=settings.PODIUM_LEASE_SECONDS)
    since = now - max(STALLED_AFTER, lease / 2)
    # A finished run keeps the end of its last lease.
    worked_on = Run.objects.filter(state__in=(Run.State.RUNNING, Run.State.DONE), due_at__gt=since + lease)
    return _ready().filter(due_at__lte=since).exists() and not worked_on.exists()


def renew(run: Run) -> bool:
    """Extend the lease, and say whether this worker still has it."""
    return bool(_leased(run).update(due_at=_lease_end()))


def finish(run: Run, report: Report) -> None:
    """Record the report, exactly once. Raises LeaseLost."""
    artifacts = [
        Artifact(
            run=run, name=a.name, audience=a.audience, digest=blobs.store(a.content), size=len(a.content)
        )
        for a in report.artifacts
    ]
    seats = [_filled(seat, report) for seat in run.seats.select_related("submission")]
    fault = report.fault
    verdict = asdict(report.judgement) if report.judgement else {}
    verdict |= {"verdict": fault.verdict, "detail": fault.detail} if fault else {}
    verdict = {name: _storable(text) for name, text in verdict.items()}
    challenge = run.phase.competition.plugins.challenges[run.problem.slug]  # the very one that was played
    run.status, run.challenge_version, run.settings = report.status, challenge.version, challenge.settings()
    run.kind_settings = run.phase.competition.plugins.kinds[run.problem.slug].settings()
    played = {
        name: getattr(run, name) for name in ("status", "challenge_version", "settings", "kind_settings")
    }
    with transaction.atomic():
        ledger = _release(run, state=Run.State.DONE, seconds=report.seconds, **played, **verdict)
        Artifact.objects.bulk_create(artifacts)
        for seat in seats:
            seat.save()
        if run.batch_id:
            rejudging.advance(run)
        elif results.is_recorded(run):
            results.append(results.build_result(run, seats), ledger)
        _advance(run)


@transaction.atomic
def abandon(run: Run, trouble: str, *, retry: bool = True, due_at: datetime | None = None) -> None:
    """The attempt was lost, through no fault of the entry. Raises LeaseLost."""
    state = Run.State.QUEUED
    if not retry or run.tries > run.retries:
        state = Run.State.HELD if run.purpose == Purpose.REVIEW and not run.batch_id else Run.State.BROKEN
    due_at = due_at or timezone.now() + timedelta(seconds=2**run.tries)
    _release(run, state=state, due_at=due_at, trouble=trouble)
    _settle(run)


def sweep() -> None:
    """Requeue the runs whose worker went silent, and wake idle workers in case a message was lost."""
    _requeue_silent()
    queueing.wake_workers(_ready()[: workers.idle_slots()].count())


def _requeue_silent() -> None:
    for key, competition in _due(Run.State.RUNNING).values_list("pk", "phase__competition"):
        with transaction.atomic():
            Ledger.lock(competition)
            # Its worker may have renewed or finished it since it was listed.
            if run := _due(Run.State.RUNNING).filter(pk=key).select_for_update().first():
                abandon(run, "Its worker stopped renewing the lease.", due_at=run.entered_at)
                queueing.wake_workers()


@transaction.atomic
def retry(run: Run) -> bool:
    """Queue a broken, held or cancelled run again, and all that was cancelled with it. Says if it was one."""
    Ledger.lock(run.phase.competition_id)
    parked = Run.objects.filter(pk=run.pk, state__in=(*Run.PARKED, Run.State.CANCELLED))
    anew = {"state": Run.State.QUEUED, "tries": 0, "due_at": timezone.now()}
    if not parked.exclude(batch__state=Batch.State.DISCARDED).update(**anew):
        return False
    others = _kin(run).filter(state=Run.State.CANCELLED).update(**anew)
    for submission in _judged(run):
        planning.settle(submission)
    _refresh(run)
    queueing.wake_workers(1 + others)
    return True


@transaction.atomic
def cancel(run: Run) -> bool:
    """Stop it, and the rest of its submission's runs. Says whether any was left to stop."""
    Ledger.lock(run.phase.competition_id)
    if not _kin(run).filter(state__in=(*Run.UNFINISHED, *Run.PARKED)).update(**Run.CANCELLING):
        return False
    _settle(run)
    return True


@transaction.atomic
def take_over(run: Run) -> bool:
    """Lease a held run to the caller, who then finishes it. Says whether it was still held."""
    Ledger.lock(run.phase.competition_id)
    run.lease = uuid.uuid4()
    held = Run.objects.filter(pk=run.pk, state=Run.State.HELD)
    return bool(held.update(state=Run.State.RUNNING, lease=run.lease, due_at=_lease_end()))


def _release(run: Run, **changes: object) -> Ledger:
    """Take the competition's lock and end the lease. Only the lease's holder gets past this."""
    ledger = Ledger.lock(run.phase.competition_id)
    if not _leased(run).update(lease=None, **changes):
        raise LeaseLost
    return ledger


def _settle(run: Run) -> None:
    for submission in _judged(run).filter(status__in=Submission.UNDECIDED):
        planning.settle(submission)
    _refresh(run)


def _advance(run: Run) -> None:
    undecided = _judged(run).filter(status__in=Submission.UNDECIDED).select_related("phase__competition")
    if (submission := undecided.first()) is None:
        _refresh(run)
        return
    planning.advance(submission)
    is_stage = run.purpose in (Purpose.SCREEN, Purpose.REVIEW, Purpose.TRIAL) and not run.input_id
    if not (is_stage and submission.status in Submission.UNFINISHED):  # a board shows nothing of that
        _refresh(run, submission.phase if submission.phase_id == run.phase_id else None)


def _refresh(run: Run, phase: Phase | None = None) -> None:
    """Not for what is hidden, or the board's number would count it. A round's size is no secret.

    `phase` is the run's, if it has been read under the lock: its settings may have changed since the claim.
    """
    phase = phase or Phase.objects.select_related("competition").get(pk=run.phase_id)
    if run.has_public_cause or not (run.batch_id or phase.hides(run.entered_at)):
        board_store().refresh(phase)


def _kin(run: Run) -> QuerySet[Run]:
    """The run, with the others that its submission's verdict waits for."""
    if run.submission_id and run.purpose != Purpose.FINAL:
        return Run.objects.filter(submission=run.submission_id).exclude(purpose=Purpose.FINAL)
    return Run.objects.filter(pk=run.pk)


def _filled(seat: Seat, report: Report) -> Seat:
    seat.metrics = report.outcome.seats[seat.index] if report.outcome else {}
    seat.score = next(iter(seat.metrics.values()), None)
    if report.aftermaths:
        left = report.aftermaths[seat.index]
        seat.log, seat.cpu_seconds, seat.peak_memory_mb = left.log, left.cpu_seconds, left.peak_memory_mb
    if report.seat_reports:
        seat_report = report.seat_reports[seat.index]
        seat.strikes, seat.is_out = seat_report.strikes, seat_report.out is not None
        if seat_report.fault:
            seat.verdict, seat.detail = seat_report.fault.verdict, seat_report.fault.detail
    return seat


def _due(state: str) -> QuerySet[Run]:
    return Run.objects.filter(state=state, due_at__lte=timezone.now()).order_by(*Run.IN_TURN)


def _ready() -> QuerySet[Run]:
    """The queued runs that may start now."""
    limits = defaultdict(list)  # by team, those of its runs that are going
    limited = Run.objects.filter(state=Run.State.RUNNING, at_once__gt=0).order_by()
    for team, at_once in limited.values_list("submission__team", "at_once"):
        limits[team].append(at_once)
    if full := [team for team, going in limits.items() if len(going) >= min(going)]:
        waiting = Submission.objects.filter(team__in=full).values("pk")
        return _due(Run.State.QUEUED).exclude(at_once__gt=0, submission__in=waiting)
    return _due(Run.State.QUEUED)


def _storable(text: str) -> str:
    """An entry can get anything into a verdict's detail, and a database does not take everything."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def _leased(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, lease=run.lease)


def _judged(run: Run) -> QuerySet[Submission]:
    """The submission whose verdict waits for the run, if any does."""
    return Submission.objects.filter(pk=run.submission_id or 0)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.PODIUM_LEASE_SECONDS)
