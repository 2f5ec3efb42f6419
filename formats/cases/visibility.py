"""What may be seen of cases, and of what agents made of them.

Of a validation case, teams see a number and each entry's outcome. Of a test case they see nothing.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import models
from django.db.models import Expression, QuerySet, When, prefetch_related_objects
from django.urls import reverse

from competitions.disclosure import (
    BEFORE_THE_FINAL,
    Output,
    ShownArtifact,
    Viewer,
    artifacts,
)
from competitions.models import Phase, Run, Submission
from competitions.schedules.contract import Purpose
from formats.cases.contracts.case import Split
from formats.cases.models import Case, cases_in_force
from scoring.values import Metrics

INFRASTRUCTURE_ERROR = "infrastructure_error"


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
    rows = runs.order_by().values_list("submission", "input_id", "state", "grade")
    return {(submission, case or 0): _outcome(state, grade) for submission, case, state, grade in rows}


def show_case_runs(viewer: Viewer, submission: Submission, listed: Sequence[Run]) -> list[ShownCaseRun]:
    """What the viewer may see of each of these, which come from `case_runs`."""
    prefetch_related_objects(listed, "input", "seats__submission", "artifacts", "result__rulings")
    return [_run(viewer, submission, run) for run in listed]


def _in_order(path: str = "") -> tuple[Expression | str, ...]:
    places = (When(then=place, **{f"{path}split": split}) for place, split in enumerate(Split))
    return (models.Case(*places), f"{path}number")


def _is_open(viewer: Viewer, case: Case) -> bool:
    return viewer.is_organizer or case.split == Split.DEVELOPMENT


def _outcome(state: str, grade: str) -> str:
    return INFRASTRUCTURE_ERROR if state == Run.State.BROKEN else grade or state


def _run(viewer: Viewer, submission: Submission, run: Run) -> ShownCaseRun:
    assert run.input
    slug, more = submission.competition.slug, {}
    if _is_open(viewer, run.input):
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
        case=show_case(viewer, run.input),
        outcome=_outcome(run.state, run.grade),
        voided=hasattr(run, "result") and run.result.is_void,
        **more,
    )
