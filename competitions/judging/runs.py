"""Manages a run's lease: a worker claims and renews it, then finishes or abandons the run."""

import os
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from challenges.runtime.driver import Report
from competitions import blobs
from competitions.boards import board_store
from competitions.compiled_queries import compiled
from competitions.judging import planning, provisioning, queue_order, queueing, rejudging, results, workers
from competitions.leases import LeaseLost, lease_end
from competitions.models import Artifact, Batch, Ledger, Phase, Run, Seat, Submission, Team
from competitions.schedules.contract import Purpose


def claim(
    worker: str = "",
    abilities: Callable[[], Collection[str]] = tuple,
    first: int | None = None,
    just_queued: Sequence[Run] = (),
) -> Run | None:
    """Lease the next run of the priority `first`, or else the next in the queue, if there is one.

    `just_queued` are runs that the caller has just queued. If one of them is next, it is not read again.
    """
    if not just_queued:
        _requeue_expired()  # here too, in case the periodic sweep is not running
    preferred = None if first is None else _claim(worker, abilities, Q(priority=first), just_queued)
    return preferred or _claim(worker, abilities, Q(), just_queued)


def _claim(
    worker: str, abilities: Callable[[], Collection[str]], only: Q, just_queued: Sequence[Run]
) -> Run | None:
    """A conditional update lets only one worker have the run."""
    while run := queue_order.first(only, just_queued):
        just_queued = ()
        if run.needs and not provisioning.split(run.needs).issubset(abilities()):
            only &= ~Q(needs=run.needs)  # such runs wait for another worker
            continue
        if run.phase.competition.stoppage:
            only &= ~Q(phase=run.phase_id)  # a plugin is broken; its runs wait, and lose no try
            continue
        with transaction.atomic():
            Ledger.lock(run.phase.competition_id)
            claimable = queue_order.ready() if run.at_once else queue_order.due(Run.State.QUEUED)
            lease = {"lease": uuid.uuid4(), "due_at": lease_end(), "tries": run.tries + 1}
            lease |= {"state": Run.State.RUNNING, "worker": worker, "slot_pid": os.getpid()}
            if claimable.filter(pk=run.pk, tries=run.tries).update(**lease):
                vars(run).update(lease)
                _submission(run, Submission.Status.QUEUED).update(status=Submission.Status.RUNNING)
                return run
    return None


def renew(run: Run) -> bool:
    """Extend the lease, and return whether this worker still has it."""
    return bool(_leased(run).update(due_at=lease_end()))


def finish(run: Run, report: Report) -> None:
    """Save the report, exactly once. Raises LeaseLost if this worker no longer holds the run."""
    artifacts = [
        Artifact(
            run=run, name=a.name, audience=a.audience, digest=blobs.store(a.content), size=len(a.content)
        )
        for a in report.artifacts
    ]
    fault = report.fault
    verdict = asdict(report.judgement) if report.judgement else {}
    verdict |= {"verdict": fault.verdict, "detail": fault.detail} if fault else {}
    verdict = {name: _storable(text) for name, text in verdict.items()}
    challenge = run.phase.plugins.challenges[run.problem.slug]  # the instance that was played
    run.status, run.challenge_version, run.settings = report.status, challenge.version, challenge.settings()
    run.kind_settings = run.phase.plugins.kinds[run.problem.slug].settings()
    run.runtime_digest, run.resources_digest = report.runtime_digest, report.resources_digest
    played = {name: getattr(run, name) for name in ("status", *rejudging.RUN_SETTINGS)}
    with transaction.atomic():
        ledger = _release(run, state=Run.State.DONE, seconds=report.seconds, **played, **verdict)
        Artifact.objects.bulk_create(artifacts)
        for index, fields in _seat_fields(report).items():
            Seat.objects.filter(run=run, index=index).update(**fields)
        if fault and fault.is_free:
            _refund(run)
        if run.batch_id:
            rejudging.advance(run)
        elif results.is_recorded(run):
            results.append(results.build_result(run, run.read_seats()), ledger)
        _advance(run)


@transaction.atomic
def abandon(run: Run, trouble: str, *, retry: bool = True, due_at: datetime | None = None) -> None:
    """Give up a try that the entry did not cause to fail, and requeue or park the run. Raises LeaseLost."""
    state = Run.State.QUEUED
    if not retry or run.tries > run.retries:
        state = Run.State.HELD if run.purpose == Purpose.REVIEW and not run.batch_id else Run.State.BROKEN
    due_at = due_at or timezone.now() + timedelta(seconds=2**run.tries)
    _release(run, state=state, due_at=due_at, trouble=trouble)
    _settle(run)


def sweep() -> None:
    """Requeue the runs whose worker went silent, and wake idle workers in case a message was lost."""
    _requeue_expired()
    ready = queue_order.ready()[: (idle := workers.idle_slots())].count()
    # Any worker may get a message, so wake them all if only some can take a run.
    queueing.wake_workers(idle if ready and queue_order.ready().exclude(needs="").exists() else ready)


def _requeue_expired() -> None:
    for key, competition in queue_order.expired(timezone.now()):
        with transaction.atomic():
            Ledger.lock(competition)
            # Its worker may have renewed or finished it since it was listed.
            if run := queue_order.due(Run.State.RUNNING).filter(pk=key).select_for_update().first():
                abandon(run, "Its worker stopped renewing the lease.", due_at=run.entered_at)
                queueing.wake_workers()


@transaction.atomic
def retry(run: Run) -> bool:
    """Requeue a broken, held or cancelled run, with its cancelled siblings. Return whether it was one."""
    Ledger.lock(run.phase.competition_id)
    parked = Run.objects.filter(pk=run.pk, state__in=(*Run.PARKED, Run.State.CANCELLED))
    reset = {"state": Run.State.QUEUED, "tries": 0, "due_at": timezone.now()}
    if not parked.exclude(batch__state=Batch.State.DISCARDED).update(**reset):
        return False
    others = _sibling_runs(run).filter(state=Run.State.CANCELLED).update(**reset)
    if run.submission_id:
        planning.settle(Submission.objects.get(pk=run.submission_id))
    _refresh(run)
    queueing.wake_workers(1 + others)
    return True


@transaction.atomic
def cancel(run: Run) -> bool:
    """Cancel the run and the rest of its submission's runs. Return whether any was left to cancel."""
    Ledger.lock(run.phase.competition_id)
    if not _sibling_runs(run).filter(state__in=(*Run.UNFINISHED, *Run.PARKED)).update(**Run.CANCELLING):
        return False
    _settle(run)
    return True


@transaction.atomic
def take_over(run: Run) -> bool:
    """Lease a held run to the caller, who then finishes it. Return whether it was still held."""
    Ledger.lock(run.phase.competition_id)
    run.lease = uuid.uuid4()
    held = Run.objects.filter(pk=run.pk, state=Run.State.HELD)
    return bool(held.update(state=Run.State.RUNNING, lease=run.lease, due_at=lease_end()))


def _release(run: Run, **changes: object) -> Ledger:
    """Take the competition's lock and end the lease. Raises LeaseLost unless the caller holds the lease."""
    ledger = Ledger.lock(run.phase.competition_id)
    if not _leased(run).update(lease=None, **changes):
        raise LeaseLost
    return ledger


def _refund(run: Run) -> None:
    """Make the run's submission count towards no limit, and give back any extra entry that it used."""
    own = Submission.objects.filter(pk=run.submission_id or 0)
    Team.objects.filter(submissions__in=own.filter(is_extra=True)).update(
        extra_entries=F("extra_entries") + 1
    )
    own.update(is_free=True, is_extra=False)


def _settle(run: Run) -> None:
    for submission in _submission(run, *Submission.UNDECIDED):
        planning.settle(submission)
    _refresh(run)


@compiled
def _undecided(submission: int) -> QuerySet[Submission]:
    return Submission.objects.filter(pk=submission, status__in=Submission.UNDECIDED).select_related(
        "competition"
    )


def _advance(run: Run) -> None:
    if not (undecided := _undecided(run.submission_id) if run.submission_id else []):
        _refresh(run)
        return
    [submission] = undecided
    # Its plugins need all the phases, so its own is not read separately.
    [submission.phase] = (
        each for each in submission.competition.loaded_phases if each.pk == submission.phase_id
    )
    planning.advance(submission, has_many_runs=bool(run.input_id))
    is_stage = run.purpose in (Purpose.SCREEN, Purpose.REVIEW, Purpose.TRIAL) and not run.input_id
    if not (is_stage and submission.status in Submission.UNFINISHED):  # a board does not show stages
        _refresh(run, submission.phase if submission.phase_id == run.phase_id else None)


def _refresh(run: Run, phase: Phase | None = None) -> None:
    """Refresh the board, but not for a hidden run: its number would count it. A round's size is public.

    Pass `phase` only if it was read under the lock, because its settings may have changed since the claim.
    """
    is_practice_match = run.purpose == Purpose.PRACTICE and run.cause_id
    if is_practice_match or (run.cause_id and Run.objects.filter(pk=run.pk, is_hidden=True).exists()):
        return
    phase = phase or Phase.objects.select_related("competition").get(pk=run.phase_id)
    if run.has_public_cause or not (run.batch_id or phase.hides(run.entered_at)):
        board_store().refresh(phase)


def _sibling_runs(run: Run) -> QuerySet[Run]:
    """Return the run, and the other runs that its submission's verdict waits for."""
    if run.submission_id and run.purpose != Purpose.FINAL:
        return Run.objects.filter(submission=run.submission_id).exclude(purpose=Purpose.FINAL)
    return Run.objects.filter(pk=run.pk)


def _seat_fields(report: Report) -> dict[int, dict[str, object]]:
    """Return what the report says about each seat, by its index."""
    seats = defaultdict[int, dict[str, object]](dict)
    if outcome := report.outcome:
        for index, metrics in enumerate(outcome.seats):
            seats[index].update(metrics=metrics, score=next(iter(metrics.values()), None))
        seats[0].update(cases=outcome.cases)
    for index, used in enumerate(report.aftermaths):
        seats[index].update(log=used.log, cpu_seconds=used.cpu_seconds, peak_memory_mb=used.peak_memory_mb)
    for index, played in enumerate(report.seat_reports):
        seats[index].update(strikes=played.strikes, is_out=played.out is not None)
        if played.fault:
            seats[index].update(verdict=played.fault.verdict, detail=played.fault.detail)
    return seats


def _storable(text: str) -> str:
    """Replace characters that a database rejects. An entry can put any text into a verdict's detail."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def _leased(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, lease=run.lease)


def _submission(run: Run, *statuses: str) -> QuerySet[Submission]:
    """Select the submission whose verdict waits for the run, if it has one of these statuses."""
    return Submission.objects.filter(pk=run.submission_id or 0, status__in=statuses)
