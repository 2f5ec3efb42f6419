"""Turns a schedule's plans into runs, and finished runs into a submission's verdict.

Call these functions under the competition's lock, in the transaction of the change that needs them.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from competitions import events, extensions
from competitions.compiled_queries import compiled
from competitions.judging.queueing import enqueue
from competitions.models import Phase, Run, Submission, Team
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Situation
from competitions.submissions.house_bots import house_entries
from scoring.values import Status


class _Step(NamedTuple):
    """The state of one of a submission's runs."""

    state: str
    status: Status | None = None
    priority: int = 0
    turn: int = 0


def advance(submission: Submission, *, has_many_runs: bool = True) -> None:
    """Plan the submission's next runs, or set its verdict, if none of its runs is unfinished.

    `has_many_runs` only affects speed: such a submission's runs are not read until all have finished.
    """
    if has_many_runs and _verdict_runs(submission.pk).filter(state__in=Run.UNFINISHED).exists():
        return
    steps = _steps(submission)
    if not any(step.state in Run.UNFINISHED for step in steps.values()):
        _plan(submission, steps)


def plan(submission: Submission) -> None:
    """Queue the submission's missing runs, and update its status."""
    _plan(submission, _steps(submission))


def _plan(submission: Submission, steps: Mapping[str, _Step]) -> None:
    plans = missing_runs(submission, {key: step.status for key, step in steps.items()})
    turns = dict(sorted((step.priority, step.turn) for step in steps.values()))
    # Each of its runs keeps the upload's place in the queue.
    enqueue(submission.phase, plans, submission.submitted_at, cause=submission, earlier_turns=turns)
    has_cases = any(each.case and each.purpose is Purpose.SCORE for each in plans)
    submission.has_cases |= has_cases
    planned = [*steps.values(), *(_Step(Run.State.QUEUED) for _ in plans)]
    if has_cases or _status(planned) != submission.status:
        _settle(submission, planned)


def statuses_of(submission: Submission) -> dict[str, Status | None]:
    return {key: step.status for key, step in _steps(submission).items()}


def missing_runs(submission: Submission, statuses: Mapping[str, Status | None]) -> list[PlannedRun]:
    """Return the runs that the submission needs next, given these statuses of its existing runs."""
    return [each for each in _plans(submission, statuses) if each.key not in statuses]


def settle(submission: Submission) -> None:
    """Set the submission's status from its runs. This calls no plugin, so it works when one is broken."""
    _settle(submission, _steps(submission).values())


def situation(phase: Phase, candidate: Candidate, problem: str = "") -> Situation:
    inputs = (each.run_inputs(phase) for each in extensions.of(phase.competition))
    return Situation(
        now=timezone.now(),
        problems=phase.plugins.challenges_for(problem),
        hidden_seeds=tuple(phase.seeds),
        candidates=[candidate],
        house=house_entries(phase),
        cases={name: ids for by_name in inputs for name, ids in by_name.items()},
    )


def _verdict_runs(submission: int) -> QuerySet[Run]:
    """Return the runs that decide the submission's status. A final's runs must not show in it."""
    return Run.objects.filter(submission=submission).exclude(purpose=Purpose.FINAL)


@compiled
def _stored_steps(submission: int) -> QuerySet[Run, tuple[Any, ...]]:
    return _verdict_runs(submission).values_list("key", *_Step._fields)


def _steps(submission: Submission) -> dict[str, _Step]:
    runs = _stored_steps(submission.pk)
    return {
        key: _Step(state, Status(status) if status else None, *place) for key, state, status, *place in runs
    }


def _plans(submission: Submission, statuses: Mapping[str, Status | None]) -> Iterable[PlannedRun]:
    competition = submission.phase.competition  # the instance that `situation` uses, to load plugins once
    plugins, number = submission.phase.plugins, submission.number
    checks = [
        PlannedRun.alone(Purpose.SCREEN, number, problem)
        for problem in plugins.challenges_for(submission.problem)
    ]
    if any(statuses.get(check.key) is not Status.SUCCEEDED for check in checks):
        return checks
    review = PlannedRun.alone(Purpose.REVIEW, number, checks[0].problem)
    # Turning the review on skips entries that are past this stage. Turning it off frees no waiting entry.
    is_due = review.key in statuses or (competition.is_reviewed and len(statuses) == len(checks))
    if is_due and statuses.get(review.key) is not Status.SUCCEEDED:
        return [review]
    return plugins.schedule.plan(situation(submission.phase, Candidate(number, statuses), submission.problem))


def _settle(submission: Submission, steps: Collection[_Step]) -> None:
    before, submission.status = submission.status, _status(steps)
    if submission.status != before:
        submission.finished_at = None if submission.status in Submission.UNFINISHED else timezone.now()
    submission.save(update_fields=["status", "finished_at", "has_cases"])
    if submission.status != before and submission.status == Submission.Status.SUCCEEDED:
        events.publish(events.SubmissionScored(submission.competition_id, submission.pk))
    if submission.status != before and submission.status in (
        Submission.Status.SUCCEEDED,
        *Submission.FAILURES,
    ):
        events.publish(events.SubmissionJudged(submission.competition_id, submission.pk, submission.status))
    # An extra entry is given back if it is cancelled or breaks, and taken again if it is retried.
    refund = (submission.status in Submission.UNCHARGED) - (before in Submission.UNCHARGED)
    if submission.is_extra and refund:
        left = Greatest(F("extra_entries") + refund, 0)
        Team.objects.filter(pk=submission.team_id).update(extra_entries=left)


def _status(steps: Collection[_Step]) -> str:
    states = {step.state for step in steps}
    if states.intersection(Run.UNFINISHED):
        return Submission.Status.QUEUED if states == {Run.State.QUEUED} else Submission.Status.RUNNING
    if Run.State.CANCELLED in states:
        return Submission.Status.CANCELLED
    if Run.State.HELD in states:
        return Submission.Status.HELD
    if Run.State.BROKEN in states:
        return Submission.Status.ERROR
    failures = (step.status for step in steps if step.status is not Status.SUCCEEDED)
    return next(failures, None) or Submission.Status.SUCCEEDED
