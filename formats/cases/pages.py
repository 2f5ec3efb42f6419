"""The pages of a competition that is played on cases."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenges.contracts.challenge import Challenge
from competitions import blobs, disclosure
from competitions.models import Run
from competitions.phases.lookup import chosen_phase
from formats.cases import visibility
from formats.cases.api import GridQuerySerializer
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.contracts.case import Split
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.visibility import PAGE_COLUMNS, grid
from leaderboards.snapshot import PAGE_ROWS
from podium.web.visit import Visit

MAX_BYTES_SHOWN = 256 * 1024


@require_safe
def cases(request: HttpRequest, slug: str) -> HttpResponse:
    visit, query = Visit(request, slug), GridQuerySerializer(data=request.GET)
    if not (visit.competition.plugins.challenge_of(CaseChallenge) and query.is_valid()):
        raise Http404
    visit.phase = chosen_phase(visit.competition, query.validated_data.pop("phase", None))
    shown = grid(visit.viewer, visit.phase, **query.validated_data)
    return visit.render(
        "cases/cases",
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
    runs = visibility.case_runs(visit.viewer, [submission])
    run = get_object_or_404(runs, case__split=split, case__number=label[1:])
    [shown] = visibility.show_case_runs(visit.viewer, submission, [run])
    visit.phase, challenge = submission.phase, run.phase.plugins.challenges[run.problem.slug]
    small = (each for each in shown.artifacts if each.size <= MAX_BYTES_SHOWN)
    texts = {each.id: blobs.read(each.digest).decode(errors="replace") for each in small}
    return visit.render(
        "cases/case",
        run=shown,
        team=submission.team,
        metrics=[each for each in challenge.metrics if each.name not in outcome_marks(challenge)],
        is_unfinished=run.state in Run.UNFINISHED,
        files=[(each, texts.get(each.id)) for each in shown.artifacts],
    )


def submission_context(context: Mapping[str, Any]) -> dict[str, Any]:
    """Return the extra context with which a submission's page shows its cases."""
    viewer, competition = context["viewer"], context["competition"]
    submission = competition.submissions.get(number=context["submission"].number)
    paginator = Paginator(visibility.case_runs(viewer, [submission]), PAGE_COLUMNS)
    page = paginator.get_page(context["request"].GET.get("page"))
    [challenge] = competition.plugins.challenges.values()
    runs = visibility.show_case_runs(viewer, submission, list(page))
    return {"page": page, "case_runs": runs, "metrics": challenge.metrics}


def outcome_marks(challenge: Challenge) -> dict[str, str]:
    """Return the character that marks each outcome that a case of the challenge can have."""
    marks = {"succeeded": "✓", "failed": "\N{MULTIPLICATION X}", **getattr(challenge, "grades", {})}
    marks |= {"agent_error": "E"} if isinstance(challenge, AgentChallenge) else {}
    return marks | {"infrastructure_error": "!", "cancelled": "C", "running": "…", "queued": "·"}
