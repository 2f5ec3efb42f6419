"""What may be seen of cases, and of what agents made of them.

Of a validation case, teams see a number and each entry's outcome. Of a test case they see nothing.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import models
from django.db.models import Count, Expression, Q, QuerySet, When, prefetch_related_objects
from django.urls import reverse

from challenges.cases.case import Split
from competitions.disclosure.runs import Output, ShownArtifact, artifacts
from competitions.disclosure.viewer import Viewer
from competitions.models import Case, Phase, Run, Submission
from competitions.models.case import cases_in_force
from competitions.schedules.contract import Purpose
from scoring.values import Metrics

INFRASTRUCTURE_ERROR = "infrastructure_error"
BEFORE_THE_FINAL = (Purpose.PRACTICE, Purpose.SCORE)


@dataclass(frozen=True)
class ShownCase:
    label: str
    split: str
    name: str | None  # None where it is hidden


@dataclass(frozen=True, kw_only=True)
class ShownCaseRun:
    """Of a hidden case, only an organizer gets more than the outcome."""

    competition: str
    submission: int
    case: ShownCase
    outcome: str
    voided: bool
    verdict: str = ""
    metrics: Metrics | None = None
    output: Output = Output()  # noqa: RUF009 (it is frozen)
    artifacts: Sequence[ShownArtifact] = ()


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    infrastructure_errors: int


def cases(viewer: Viewer, phase: Phase) -> QuerySet[Case]:
    """Development, validation, and then test cases."""
    known = cases_in_force(phase) if viewer.is_organizer else cases_in_force(phase).exclude(split=Split.TEST)
    return known.order_by(*_in_order())


def show_case(viewer: Viewer, case: Case) -> ShownCase:
    return ShownCase(case.label, case.split, case.name if _is_open(viewer, case) else None)


def case_runs(viewer: Viewer, submissions: Iterable[Submission]) -> QuerySet[Run]:
    """Of submissions that come from `submissions`, in the order of `cases`."""
    purposes = (*BEFORE_THE_FINAL, Purpose.FINAL) if viewer.is_organizer else BEFORE_THE_FINAL
    runs = Run.objects.filter(submission__in=submissions, purpose__in=purposes, case__is_withdrawn=False)
    return runs.order_by(*_in_order("case__"))


def outcomes(runs: QuerySet[Run]) -> dict[tuple[int, int], str]:
    """By the primary keys of submission and case, for runs that come from `case_runs`."""
    rows = runs.order_by().values_list("submission", "case", "state", "grade")
    return {(submission, case): _outcome(state, grade) for submission, case, state, grade in rows}


def show_case_runs(viewer: Viewer, submission: Submission, listed: Sequence[Run]) -> list[ShownCaseRun]:
    """What the viewer may see of each of these, which come from `case_runs`."""
    prefetch_related_objects(listed, "case", "seats__submission", "artifacts", "result__rulings")
    return [_run(viewer, submission, run) for run in listed]


def progress(submissions: Sequence[Submission]) -> dict[int, Progress]:
    """By primary key, for those that have got as far as their cases."""
    if not (begun := [each for each in submissions if each.has_cases]):
        return {}
    runs = case_runs(Viewer(), begun).order_by()
    done, broken = (Count("pk", filter=Q(state=state)) for state in (Run.State.DONE, Run.State.BROKEN))
    counted = runs.values_list("submission").annotate(done=done, total=Count("pk"), broken=broken)
    return {key: Progress(*counts) for key, *counts in counted}


def failure_verdict(submission: Submission) -> str:
    """Why it failed its first failed case. One verdict, with no detail, can carry out only a few bits."""
    if not (submission.has_cases and submission.status in Submission.FAILURES):
        return ""
    failed = case_runs(Viewer(), [submission]).filter(status=submission.status)
    return failed.values_list("verdict", flat=True).first() or ""


def _in_order(path: str = "") -> tuple[Expression | str, ...]:
    places = (When(then=place, **{f"{path}split": split}) for place, split in enumerate(Split))
    return (models.Case(*places), f"{path}number")


def _is_open(viewer: Viewer, case: Case) -> bool:
    return viewer.is_organizer or case.split == Split.DEVELOPMENT


def _outcome(state: str, grade: str) -> str:
    return INFRASTRUCTURE_ERROR if state == Run.State.BROKEN else grade or state


def _run(viewer: Viewer, submission: Submission, run: Run) -> ShownCaseRun:
    assert run.case
    slug, more = submission.competition.slug, {}
    if _is_open(viewer, run.case):
        seat = run.seats.all()[0]
        output, place = Output.of(viewer, seat), [slug, submission.number]
        more = {
            "verdict": output.verdict(run),
            "metrics": seat.metrics,
            "output": output,
            "artifacts": artifacts(viewer, run, lambda pk: reverse("podium-api:artifact", args=[*place, pk])),
        }
    return ShownCaseRun(
        competition=slug,
        submission=submission.number,
        case=show_case(viewer, run.case),
        outcome=_outcome(run.state, run.grade),
        voided=hasattr(run, "result") and run.result.is_void,
        **more,
    )
