"""The life of a run: claimed under a lease, renewed, and then finished, retried or given up."""

import uuid
from collections.abc import Callable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from challenges.driver import Report
from competitions import blobs
from competitions.boards import keeper
from competitions.models import Artifact, Ledger, Phase, Result, Run, Submission
from competitions.schedules.contract import Purpose
from competitions.services import planning

MOST_ATTEMPTS = 5
MOST_WAKES_A_SWEEP = 32


class LeaseLost(Exception):
    """The run was given to another worker, so this one must drop what it has."""


def claim() -> Run | None:
    """Take the run that has waited longest. The conditional update lets only one worker have it."""
    _requeue_silent()  # here too, since the sweeper needs a free slot, and a busy worker has none
    while run := _due(Run.State.QUEUED).select_related("phase__competition", "problem").first():
        with transaction.atomic():
            Ledger.lock(run.phase.competition_id)
            lease = {"lease": uuid.uuid4(), "due_at": _lease_end(), "attempts": F("attempts") + 1}
            if _due(Run.State.QUEUED).filter(pk=run.pk).update(state=Run.State.RUNNING, **lease):
                run.refresh_from_db(fields=["state", *lease])
                _seated(run).filter(status=Submission.Status.QUEUED).update(status=Submission.Status.RUNNING)
                return run
    return None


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
    fault = report.fault
    verdict = {"verdict": fault.verdict, "detail": fault.detail} if fault else {}
    with transaction.atomic():
        ledger = _release(run, state=Run.State.DONE, status=report.status, seconds=report.seconds, **verdict)
        Artifact.objects.bulk_create(artifacts)
        for seat in run.seats.all():
            seat.metrics = report.outcome.seats[seat.index] if report.outcome else {}
            seat.score = next(iter(seat.metrics.values()), None)
            if report.aftermaths:
                left = report.aftermaths[seat.index]
                seat.log, seat.cpu_seconds, seat.peak_memory_mb = (
                    left.log,
                    left.cpu_seconds,
                    left.peak_memory_mb,
                )
            seat.save()
        if fault or run.purpose == Purpose.SCORE:
            _record(run, report, ledger)
        _follow_up(run, planning.advance)


@transaction.atomic
def abandon(run: Run, trouble: str, *, retry: bool = True, due_at: datetime | None = None) -> None:
    """The attempt was lost, through no fault of the entry. Raises LeaseLost."""
    state = Run.State.QUEUED
    if not retry or run.attempts >= MOST_ATTEMPTS:
        state = Run.State.HELD if run.purpose == Purpose.REVIEW else Run.State.BROKEN
    due_at = due_at or timezone.now() + timedelta(seconds=2**run.attempts)
    _release(run, state=state, due_at=due_at, trouble=trouble)
    _follow_up(run, planning.settle)


def sweep() -> None:
    """Requeue the runs whose worker went silent, and wake workers in case a message was lost."""
    _requeue_silent()
    for _ in _due(Run.State.QUEUED).values("pk")[:MOST_WAKES_A_SWEEP]:
        planning.wake_worker()


def _requeue_silent() -> None:
    for run in _due(Run.State.RUNNING).select_related("phase__competition"):
        with transaction.atomic():
            Ledger.lock(run.phase.competition_id)
            # Its worker may have renewed or finished it since it was listed.
            if _due(Run.State.RUNNING).filter(pk=run.pk, lease=run.lease).select_for_update().exists():
                place = _seated(run).aggregate(first=Min("submitted_at"))["first"]
                abandon(run, "Its worker stopped renewing the lease.", due_at=place)
                planning.wake_worker()


@transaction.atomic
def retry(run: Run) -> bool:
    """Queue a broken or held run again, once its cause is mended. Says whether it was one."""
    Ledger.lock(run.phase.competition_id)
    parked = Run.objects.filter(pk=run.pk, state__in=(Run.State.BROKEN, Run.State.HELD))
    if not parked.update(state=Run.State.QUEUED, attempts=0, due_at=timezone.now()):
        return False
    _follow_up(run, planning.settle)
    planning.wake_worker()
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


def _follow_up(run: Run, step: Callable[[Submission], None]) -> None:
    for submission in _seated(run).filter(status__in=Submission.UNDECIDED):
        step(submission)
    keeper().refresh(Phase.objects.get(pk=run.phase_id))  # with the settings of now, not of the claim


def _record(run: Run, report: Report, ledger: Ledger) -> None:
    challenge = run.phase.competition.format.challenges[run.problem.slug]  # the very one that was played
    Result.objects.create(
        competition_id=ledger.pk,
        number=ledger.next_record(),
        phase=run.phase,
        run=run,
        status=report.status,
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        challenge_version=challenge.version,
        settings=challenge.settings(),
        seeds=run.seeds,
        seats=[
            {
                "team": seat.submission.team_id,
                "submission": seat.submission.number,
                "digest": seat.submission.digest,
                "metrics": seat.metrics,
            }
            for seat in run.seats.select_related("submission")
        ],
    )


def _due(state: str) -> QuerySet[Run]:
    return Run.objects.filter(state=state, due_at__lte=timezone.now()).order_by("due_at", "pk")


def _leased(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, lease=run.lease)


def _seated(run: Run) -> QuerySet[Submission]:
    return Submission.objects.filter(pk__in=run.seats.values("submission"))


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.PODIUM_LEASE_SECONDS)
