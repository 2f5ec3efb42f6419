"""The pages of matches."""

from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from competitions import disclosure
from competitions.models import Run, Submission
from competitions.refusal import Refusal
from formats.ladder import practice, visibility
from formats.ladder.api import MatchQuerySerializer
from formats.ladder.practice_api import PracticeRequestSerializer
from formats.ladder.visibility import match_replay
from leaderboards.profile import history_after_match
from leaderboards.snapshot import PAGE_ROWS
from podium.web.paging import page_of
from podium.web.visit import Visit


@require_safe
def matches(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = MatchQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise Http404
    visible = visibility.matches(visit.viewer, visit.competition, **query.validated_data)
    page = page_of(request, visible, "match")
    teams = disclosure.teams(visit.viewer, visit.competition)
    return visit.render(
        "ladder/matches",
        page=page,
        matches=visibility.show_matches(visit.viewer, visit.competition, page.items),
        team=teams.filter(pk=query.validated_data.get("team")).first(),
        round=query.validated_data.get("round"),
    )


@require_safe
def match(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    run = get_object_or_404(visibility.matches(visit.viewer, visit.competition), match=number)
    return _match_page(visit, run)


@require_safe
def practice_match(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = Visit(request, slug)
    visible = visibility.practice_matches(visit.viewer, visit.competition)
    return _match_page(visit, get_object_or_404(visible, practicematch__key=id))


@require_http_methods(["GET", "HEAD", "POST"])
def practice_page(request: HttpRequest, slug: str) -> HttpResponse:
    visit, refusal = Visit(request, slug), None
    if (team := visit.viewer.team) is None or visit.competition.plugins.measures.seats < 2:
        raise Http404
    if "willing" in request.POST:
        practice.set_willing(team, request.POST["willing"] == "yes")
        return redirect(request.path)
    if request.method == "POST":
        try:
            opponent = PracticeRequestSerializer(data=request.POST)
            match = practice.start(team, opponent.validated_data["opponent"] if opponent.is_valid() else 0)
            return redirect("podium:practice-match", slug, match.key)
        except Refusal as refused:
            refusal = refused
    played = visibility.practice_matches(visit.viewer, visit.competition)[:PAGE_ROWS]
    return visit.render(
        "ladder/practice",
        HTTPStatus.CONFLICT if refusal else HTTPStatus.OK,
        refusal=refusal,
        team=team,
        is_offered=practice.is_offered(visit.phase),
        entry=practice.own_entry(team),
        opponents=practice.opponents(team, visit.phase),
        is_willing=practice.is_willing(team),
        matches=visibility.show_matches(visit.viewer, visit.competition, list(played)),
    )


def _match_page(visit: Visit, run: Run) -> HttpResponse:
    [shown] = visibility.show_matches(visit.viewer, visit.competition, [run])
    plugins, visit.phase = visit.competition.plugins.in_phase(run.phase.slug), run.phase
    moved = (
        history_after_match(run.phase, run.match, [seat.team_id for seat in shown.seats]) if run.match else {}
    )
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
        result_id=visit.viewer.is_organizer and hasattr(run, "result") and run.result.pk,
    )
