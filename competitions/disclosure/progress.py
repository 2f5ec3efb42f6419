"""Reports the progress of a submission that is run on many inputs, such as cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from challenges.contracts.requests import Grade
from competitions.models import Run, Submission
from competitions.models.extension_bases import on_withdrawn_input
from competitions.schedules.contract import Purpose

BEFORE_THE_FINAL = (Purpose.PRACTICE, Purpose.SCORE)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    infrastructure_errors: int
    passed: int


def progress(submissions: Sequence[Submission]) -> dict[int, Progress]:
    """Return, by primary key, the progress of each submission that has reached its cases."""
    if not (started := [each for each in submissions if each.has_cases]):
        return {}
    runs = _runs_on_inputs(started).order_by()
    done, broken = (Count("pk", filter=Q(state=state)) for state in (Run.State.DONE, Run.State.BROKEN))
    passed = Count("pk", filter=Q(grade=Grade.SUCCEEDED))
    counted = runs.values_list("submission").annotate(
        done=done, total=Count("pk"), broken=broken, passed=passed
    )
    return {key: Progress(*counts) for key, *counts in counted}


def failure_verdict(submission: Submission) -> str:
    """Return the verdict of the first failed case. One verdict without detail can leak only a few bits."""
    if not (submission.has_cases and submission.status in Submission.FAILURES):
        return ""
    failed = _runs_on_inputs([submission]).filter(status=submission.status).order_by("purpose", "input_id")
    return failed.values_list("verdict", flat=True).first() or ""


def _runs_on_inputs(submissions: Sequence[Submission]) -> QuerySet[Run]:
    runs = Run.objects.filter(submission__in=submissions, purpose__in=BEFORE_THE_FINAL)
    return runs.exclude(input_id=None).exclude(on_withdrawn_input())
