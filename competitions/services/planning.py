"""Turns a schedule's plans into runs, and finished runs into a submission's verdict.

All of it happens under the competition's lock, in the transaction of the change that called for it.
"""

from collections.abc import Iterable, Mapping

from django.db.models import QuerySet
from django.utils import timezone

from competitions.models import Phase, Run, Submission
from competitions.models.case import case_keys
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Situation
from competitions.services.house import house_entries
from competitions.services.queueing import enqueue
from scoring.values import Status


def advance(submission: Submission) -> None:
    """Once its runs are over, queue what the submission needs next, or give it its verdict."""
    if _deciding(submission).filter(state__in=Run.UNFINISHED).exists():
        settle(submission)
    else:
        plan(submission)


def plan(submission: Submission) -> None:
    """Queue the runs that the submission lacks."""
    plans = lacking(submission, statuses_of(submission))
    # Each of its runs keeps the upload's place in the queue.
    enqueue(submission.phase, plans, submission.submitted_at, cause=submission)
    submission.has_cases |= any(each.case and each.purpose is Purpose.SCORE for each in plans)
    settle(submission)


def statuses_of(submission: Submission) -> dict[str, Status | None]:
    runs = _deciding(submission).values_list("key", "status")
    return {key: Status(status) if status else None for key, status in runs}


def lacking(submission: Submission, statuses: Mapping[str, Status | None]) -> list[PlannedRun]:
    """What it needs next, if its runs have these statuses."""
    return [each for each in _plans(submission, statuses) if each.key not in statuses]


def settle(submission: Submission) -> None:
    """Set the submission's status from its runs. It asks no plugin, so it works when one is broken."""
    before, submission.status = submission.status, _status(_deciding(submission))
    if submission.status != before:
        submission.finished_at = None if submission.status in Submission.UNFINISHED else timezone.now()
    submission.save(update_fields=["status", "finished_at", "has_cases"])


def situation(phase: Phase, candidate: Candidate) -> Situation:
    return Situation(
        now=timezone.now(),
        problems=phase.competition.format.challenges,
        hidden_seeds=tuple(phase.seeds),
        candidates=[candidate],
        house=house_entries(phase),
        cases=case_keys(phase),
    )


def _deciding(submission: Submission) -> QuerySet[Run]:
    """A final's runs must not show in the submission's status."""
    return submission.runs.exclude(purpose=Purpose.FINAL)


def _plans(submission: Submission, statuses: Mapping[str, Status | None]) -> Iterable[PlannedRun]:
    competition = submission.phase.competition  # as `situation` has it, so that one format serves both
    chosen, number = competition.format, submission.number
    checks = [PlannedRun.alone(Purpose.SCREEN, number, problem) for problem in chosen.challenges]
    if any(statuses.get(check.key) is not Status.SUCCEEDED for check in checks):
        return checks
    review = PlannedRun.alone(Purpose.REVIEW, number, checks[0].problem)
    # Switching the review on does not call back entries that are past it, nor does switching it off free any.
    is_due = review.key in statuses or (competition.is_reviewed and len(statuses) == len(checks))
    if is_due and statuses.get(review.key) is not Status.SUCCEEDED:
        return [review]
    return chosen.schedule.plan(situation(submission.phase, Candidate(number, statuses)))


def _status(runs: QuerySet[Run]) -> str:
    if runs.filter(state__in=Run.UNFINISHED).exists():
        has_begun = runs.filter(state__in=set(Run.State) - {Run.State.QUEUED}).exists()
        return Submission.Status.RUNNING if has_begun else Submission.Status.QUEUED
    states = set(runs.order_by().values_list("state", flat=True).distinct())
    if Run.State.CANCELLED in states:
        return Submission.Status.CANCELLED
    if Run.State.HELD in states:
        return Submission.Status.HELD
    if Run.State.BROKEN in states:
        return Submission.Status.ERROR
    failures = runs.exclude(status=Status.SUCCEEDED).values_list("status", flat=True)
    return failures.first() or Submission.Status.SUCCEEDED
