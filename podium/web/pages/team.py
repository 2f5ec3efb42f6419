"""A team's public page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from competitions import disclosure
from competitions.phases.lookup import chosen_phase
from leaderboards.profile import profile
from leaderboards.snapshot import PAGE_ROWS
from podium.web import charts
from podium.web.visit import Visit


@require_safe
def team(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = Visit(request, slug)
    found = get_object_or_404(disclosure.teams(visit.viewer, visit.competition), pk=id)
    visit.phase = chosen_phase(visit.competition, request.GET.get("phase"))
    shown = profile(visit.viewer, visit.phase, found)
    entries = disclosure.submissions(visit.viewer, visit.competition).filter(team=found)
    points = shown["history"] and shown["history"]["points"]
    return visit.render(
        "team",
        team=shown,
        is_public=disclosure.teams(disclosure.VISITOR, visit.competition).contains(found),
        chart=points and charts.line(points),
        versions={each["submission"]: each["version"] for each in shown["versions"]},
        submissions=disclosure.show(visit.viewer, list(entries[:PAGE_ROWS])),
    )
