"""What a viewer may see of cases and their runs.

Teams see only the number and the outcomes of a validation case, and nothing of a test case.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db import models
from django.db.models import Expression, QuerySet, When, prefetch_related_objects
from django.urls import reverse

from competitions import disclosure
from competitions.disclosure import BEFORE_THE_FINAL, Output, ShownArtifact, Viewer, artifacts
from competitions.models import Phase, Run, Submission
from competitions.schedules.contract import Purpose
from formats.cases.contracts.case import Split
from formats.cases.models import Case, cases_in_force
from leaderboards.models import Row
from leaderboards.snapshot import PAGE_ROWS
from scoring.contract import STANDINGS
from scoring.values import Metrics

INFRASTRUCTURE_ERROR = "infrastructure_error"
PAGE_COLUMNS = 100


@dataclass(frozen=True)
class ShownCase:
    label: str
    split: str
    name: str | None  # None where it is hidden


@dataclass(frozen=True, kw_only=True)
class ShownCaseRun:
    """A run of one case. For a hidden case, only an organizer sees details than the outcome."""

    competition: str
    submission: int
    case: ShownCase
    outcome: str
    voided: bool
    verdict: str = ""
    metrics: Metrics | None = None
    output: Output = Output()  # noqa: RUF009 (it is frozen)
    artifacts: Sequence[ShownArtifact] = ()


def _visible_cases(viewer: Viewer, phase: Phase) -> QuerySet[Case]:
    """Return the cases that the viewer may know of: development, then validation, then test."""
    known = cases_in_force(phase) if viewer.is_organizer else cases_in_force(phase).exclude(split=Split.TEST)
    return known.order_by(*_case_ordering())


def _show_case(viewer: Viewer, case: Case) -> ShownCase:
    return ShownCase(case.label, case.split, case.name if _may_see_details(viewer, case) else None)


def case_runs(viewer: Viewer, submissions: Iterable[Submission]) -> QuerySet[Run]:
    """Return the case runs of submissions that the viewer may see, ordered by split and case number."""
    purposes = (*BEFORE_THE_FINAL, Purpose.FINAL) if viewer.is_organizer else BEFORE_THE_FINAL
    runs = Run.objects.filter(submission__in=submissions, purpose__in=purposes, case__is_withdrawn=False)
    return runs.order_by(*_case_ordering("case__"))


def show_case_runs(viewer: Viewer, submission: Submission, runs: Sequence[Run]) -> list[ShownCaseRun]:
    """Return what the viewer may see of each run. The runs must come from `case_runs`."""
    prefetch_related_objects(runs, "input", "seats__submission", "artifacts", "result__rulings")
    return [_show_run(viewer, submission, run) for run in runs]


def _case_ordering(path: str = "") -> tuple[Expression | str, ...]:
    places = (When(then=place, **{f"{path}split": split}) for place, split in enumerate(Split))
    return (models.Case(*places), f"{path}number")


def _may_see_details(viewer: Viewer, case: Case) -> bool:
    return viewer.is_organizer or case.split == Split.DEVELOPMENT


def _outcome(state: str, grade: str) -> str:
    return INFRASTRUCTURE_ERROR if state == Run.State.BROKEN else grade or state


def _show_run(viewer: Viewer, submission: Submission, run: Run) -> ShownCaseRun:
    assert run.input
    slug, details = submission.competition.slug, {}
    if _may_see_details(viewer, run.input):
        seat = run.seats.all()[0]
        output, place = Output.of(viewer, seat), [slug, submission.number]
        details = {
            "verdict": output.verdict(run),
            "metrics": seat.metrics,
            "output": output,
            "artifacts": artifacts(viewer, run, lambda pk: reverse("podium-api:artifact", args=[*place, pk])),
        }
    return ShownCaseRun(
        competition=slug,
        submission=submission.number,
        case=_show_case(viewer, run.input),
        outcome=_outcome(run.state, run.grade),
        voided=hasattr(run, "result") and run.result.is_void,
        **details,
    )


def grid(viewer: Viewer, phase: Phase, page: int = 1, cases_page: int = 1) -> dict[str, Any]:
    """Return each case's outcome for each entry on the board. The Cases page and the API both show it."""
    all_cases = _visible_cases(viewer, phase)
    cases = list(all_cases[(cases_page - 1) * PAGE_COLUMNS : cases_page * PAGE_COLUMNS])
    standings = Row.objects.public(phase).filter(table=STANDINGS).values_list("submission", flat=True)
    numbers = list(standings[(page - 1) * PAGE_ROWS : page * PAGE_ROWS])
    visible = disclosure.submissions(viewer, phase.competition).filter(number__in=numbers)
    entries = sorted(visible, key=lambda each: numbers.index(each.number))
    runs = case_runs(viewer, entries).filter(case__in=[case.pk for case in cases]).order_by()
    rows = runs.values_list("submission", "input_id", "state", "grade")
    outcomes = {(submission, case): _outcome(state, grade) for submission, case, state, grade in rows}
    return {
        "competition": phase.competition.slug,
        "phase": phase.slug,
        "page": page,
        "cases_page": cases_page,
        "team_count": standings.count(),
        "case_count": all_cases.count(),
        "cases": [asdict(_show_case(viewer, case)) for case in cases],
        "rows": [
            {
                "team": entry.team.name,
                "team_id": entry.team_id,
                "baseline": entry.team.is_baseline,
                "submission": entry.number,
                "outcomes": [outcomes.get((entry.pk, case.pk)) for case in cases],
            }
            for entry in entries
        ],
    }
