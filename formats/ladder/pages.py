"""The pages of matches."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from competitions import disclosure
from competitions.models import Submission
from formats.ladder import visibility
from formats.ladder.api import MatchQuerySerializer
from formats.ladder.visibility import match_replay
from leaderboards.profile import history_after_match
from leaderboards.snapshot import PAGE_ROWS
from podium.web.visit import Visit


@require_safe
def matches(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = MatchQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise Http404
    visible = visibility.matches(visit.viewer, visit.competition, **query.validated_data)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    teams = disclosure.teams(visit.viewer, visit.competition)
    return visit.render(
        "ladder/matches",
        page=page,
        matches=visibility.show_matches(visit.viewer, visit.competition, list(page)),
        team=teams.filter(pk=query.validated_data.get("team")).first(),
        round=query.validated_data.get("round"),
    )


@require_safe
def match(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    run = get_object_or_404(visibility.matches(visit.viewer, visit.competition), match=number)
    [shown] = visibility.show_matches(visit.viewer, visit.competition, [run])
    plugins, visit.phase = visit.competition.plugins, run.phase
    moved = history_after_match(run.phase, number, [seat.team_id for seat in shown.seats])
    rated = {seat.team_id: seat.index for seat in shown.seats}  # the last of a team's seats
    seats = [
        (seat, shown.colours[seat.index], rated[seat.team_id] == seat.index and moved.get(seat.team_id))
        for seat in shown.by_place
    ]
    return visit.render(
        "ladder/match",
        match=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        seats=seats,
        metrics=plugins.challenges[shown.problem].metrics,
        history=plugins.scoring.history() if moved else None,
        replays=list(filter(None, [match_replay(shown)])),
        result_id=visit.viewer.is_organizer and shown.played_at and run.result.pk,
    )
