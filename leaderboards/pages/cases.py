"""The pages of a competition that is played on cases."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenges.cases.case import Split
from challenges.requests import Grade
from competitions import blobs, disclosure
from competitions.lookup import chosen_phase
from competitions.models import Run, Submission
from leaderboards.api.grid import GridQuerySerializer
from leaderboards.grid import PAGE_COLUMNS, grid
from leaderboards.pages.visit import Visit
from leaderboards.snapshot import PAGE_ROWS

MOST_BYTES_SHOWN = 256 * 1024


@require_safe
def cases(request: HttpRequest, slug: str) -> HttpResponse:
    visit, query = Visit(request, slug), GridQuerySerializer(data=request.GET)
    if not (visit.competition.format.case_challenge and query.is_valid()):
        raise Http404
    visit.phase = chosen_phase(visit.competition, query.validated_data.pop("phase", None))
    shown = grid(visit.viewer, visit.phase, **query.validated_data)
    return visit.render(
        "cases",
        grid=shown,
        rows=[(row, zip(shown["cases"], row["outcomes"], strict=True)) for row in shown["rows"]],
        has_more_teams=shown["team_count"] > shown["page"] * PAGE_ROWS,
        has_more_cases=shown["case_count"] > shown["cases_page"] * PAGE_COLUMNS,
    )


@require_safe
def case(request: HttpRequest, slug: str, number: int, label: str) -> HttpResponse:
    visit = Visit(request, slug)
    submission = get_object_or_404(disclosure.submissions(visit.viewer, visit.competition), number=number)
    split = next((each for each in Split if label[:1].lower() == each[0]), None)
    if not (split and label[1:].isdigit() and len(label) < 9):
        raise Http404
    runs = disclosure.case_runs(visit.viewer, [submission])
    run = get_object_or_404(runs, case__split=split, case__number=label[1:])
    [shown] = disclosure.show_case_runs(visit.viewer, submission, [run])
    visit.phase = submission.phase
    small = (each for each in shown.artifacts if each.size <= MOST_BYTES_SHOWN)
    texts = {each.id: blobs.read(each.digest).decode(errors="replace") for each in small}
    return visit.render(
        "case",
        run=shown,
        team=submission.team,
        metrics=[
            each
            for each in visit.competition.format.challenges[run.problem.slug].metrics
            if each.name not in list(Grade)
        ],
        is_unfinished=run.state in Run.UNFINISHED,
        files=[(each, texts.get(each.id)) for each in shown.artifacts],
    )


def of_submission(visit: Visit, submission: Submission) -> dict[str, Any]:
    """What a submission's page says of its cases."""
    challenge = visit.competition.format.case_challenge
    if not (challenge and submission.has_cases):
        return {}
    runs = disclosure.case_runs(visit.viewer, [submission])
    page = Paginator(runs, PAGE_COLUMNS).get_page(visit.request.GET.get("page"))
    return {
        "page": page,
        "case_runs": disclosure.show_case_runs(visit.viewer, submission, list(page)),
        "metrics": challenge.metrics,
    }
