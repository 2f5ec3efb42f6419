"""Turns a schedule's plans into runs, and finished runs into a submission's verdict.

All of it happens under the competition's lock, in the transaction of the change that called for it.
"""

from collections.abc import Iterable

from celery import current_app
from django.db import transaction
from django.utils import timezone

from competitions.models import Run, Seat, Submission
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Situation
from scoring.values import Status

WORK_TASK = "podium.work"


def advance(submission: Submission) -> None:
    """Queue what the submission needs next, or give it its verdict if that is nothing."""
    runs = _runs(submission)
    existing = {run.key for run in runs}
    for plan in _plans(submission, runs):
        if plan.key not in existing:
            _queue(submission, plan)
    settle(submission)


def settle(submission: Submission) -> None:
    """Set the submission's status from its runs. It asks no plugin, so it works when one is broken."""
    submission.status = _status(_runs(submission))
    submission.finished_at = None if submission.status in Submission.UNFINISHED else timezone.now()
    submission.save(update_fields=["status", "finished_at"])


def wake_worker() -> None:
    """If the message is lost, or the broker is down, the sweeper sends another."""
    transaction.on_commit(lambda: current_app.send_task(WORK_TASK), robust=True)


def _runs(submission: Submission) -> list[Run]:
    return list(Run.objects.filter(seats__submission=submission).distinct())


def _plans(submission: Submission, runs: list[Run]) -> Iterable[PlannedRun]:
    chosen, number = submission.competition.format, submission.number
    statuses = {run.key: Status(run.status) if run.status else None for run in runs}
    checks = [PlannedRun.alone(Purpose.SCREEN, number, problem) for problem in chosen.challenges]
    if any(statuses.get(check.key) is not Status.SUCCEEDED for check in checks):
        return checks
    review = PlannedRun.alone(Purpose.REVIEW, number, checks[0].problem)
    # Switching the review on does not call back entries that are past it, nor does switching it off free any.
    is_due = review.key in statuses or (submission.competition.is_reviewed and len(runs) == len(checks))
    if is_due and statuses.get(review.key) is not Status.SUCCEEDED:
        return [review]
    situation = Situation(
        now=timezone.now(),
        problems=chosen.challenges,
        hidden_seeds=tuple(submission.phase.seeds),
        candidates=[Candidate(number, statuses)],
    )
    return chosen.schedule.plan(situation)


def _queue(submission: Submission, plan: PlannedRun) -> None:
    competition = submission.competition
    run = Run.objects.create(
        phase=submission.phase,
        problem=competition.problems.get(slug=plan.problem),
        key=plan.key,
        purpose=plan.purpose,
        seeds=plan.seeds,
        due_at=submission.submitted_at,  # each of its runs keeps the upload's place in the queue
    )
    seated = {each.number: each for each in competition.submissions.filter(number__in=plan.seats)}
    Seat.objects.bulk_create(
        Seat(run=run, index=index, submission=seated[number]) for index, number in enumerate(plan.seats)
    )
    wake_worker()


def _status(runs: list[Run]) -> str:
    states = {run.state for run in runs}
    if states & {Run.State.QUEUED, Run.State.RUNNING}:
        return Submission.Status.QUEUED if states == {Run.State.QUEUED} else Submission.Status.RUNNING
    if Run.State.HELD in states:
        return Submission.Status.HELD
    if Run.State.BROKEN in states:
        return Submission.Status.ERROR
    return next((run.status for run in runs if run.status != Status.SUCCEEDED), Submission.Status.SUCCEEDED)
