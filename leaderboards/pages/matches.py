"""The pages of matches, and of the teams that play them."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from competitions import disclosure
from competitions.api.matches import MatchQuerySerializer
from competitions.lookup import chosen_phase
from competitions.models import Submission
from leaderboards import charts, spotlight
from leaderboards.pages.visit import Visit
from leaderboards.profile import movements, profile
from leaderboards.snapshot import PAGE_ROWS, round_status

RECENT = 10


@require_safe
def matches(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = MatchQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise Http404
    visible = disclosure.matches(visit.viewer, visit.competition, **query.validated_data)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    return visit.render(
        "matches",
        page=page,
        matches=disclosure.show_matches(visit.viewer, visit.competition, list(page)),
        team=disclosure.teams(visit.viewer, visit.competition)
        .filter(pk=query.validated_data.get("team"))
        .first(),
        round=query.validated_data.get("round"),
    )


@require_safe
def match(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    run = get_object_or_404(disclosure.matches(visit.viewer, visit.competition), match=number)
    [shown] = disclosure.show_matches(visit.viewer, visit.competition, [run])
    chosen, visit.phase = visit.competition.format, run.phase
    moved = movements(run.phase, number, [seat.team_id for seat in shown.seats])
    rated = {seat.team_id: seat.index for seat in shown.seats}  # the last of a team's seats
    return visit.render(
        "match",
        match=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        seats=[
            (seat, rated[seat.team_id] == seat.index and moved.get(seat.team_id)) for seat in shown.by_place
        ],
        metrics=chosen.challenges[shown.problem].metrics,
        history=chosen.scoring.history() if moved else None,
        replays=list(filter(None, [spotlight.of_match(shown)])),
        result_id=visit.viewer.is_organizer and shown.played_at and run.result.pk,
    )


@require_safe
def team(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = Visit(request, slug)
    record = get_object_or_404(disclosure.teams(visit.viewer, visit.competition), pk=id)
    visit.phase = chosen_phase(visit.competition, request.GET.get("phase"))
    shown = profile(visit.viewer, visit.phase, record)
    entries = disclosure.submissions(visit.viewer, visit.competition).filter(team=record)
    recent = disclosure.matches(visit.viewer, visit.competition, team=id).filter(phase=visit.phase)
    attempts = disclosure.attempts(visit.viewer, visit.competition).filter(team=id, phase=visit.phase)
    points = shown["history"] and shown["history"]["points"]
    return visit.render(
        "team",
        team=shown,
        chart=points and charts.line(points),
        versions={each["submission"]: each["version"] for each in shown["versions"]},
        submissions=disclosure.show(visit.viewer, list(entries[:PAGE_ROWS])),
        matches=disclosure.show_matches(visit.viewer, visit.competition, list(recent[:RECENT])),
        attempts=disclosure.show_attempts(visit.viewer, list(attempts[:PAGE_ROWS])),
        rounds=round_status(visit.phase),
    )
