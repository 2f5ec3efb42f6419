"""The list of competitions, and each one's overview, board and rules."""

from contextlib import suppress
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from competitions import blobs
from competitions.disclosure import VISITOR
from competitions.judging import fresh_seeds
from competitions.models import Batch
from competitions.phases.countdown import Moment
from competitions.phases.lookup import chosen_phase
from competitions.plugins.registry import CHALLENGES
from competitions.submissions import terms
from competitions.teams import sessions
from leaderboards.api.board import BoardQuerySerializer
from leaderboards.first_page_cache import CachedFirstPage
from leaderboards.snapshot import leaders, snapshot
from podium.web.middleware import POLICY
from podium.web.visit import Visit
from scoring.plugin import SettingsError


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    phases = (each.current_phase(now) for each in sessions.open_to(request).prefetch_related("phases"))
    listed = [(Moment.of(phase, now), leaders(phase)) for phase in phases]
    listed.sort(key=lambda each: each[0].state == "closed")
    return render(request, "podium/home.html", {"competitions": listed})


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    board, top = CachedFirstPage(visit.phase).board, leaders(visit.phase)
    return visit.render("overview", board=board, leaders=top, **_terms(visit))


@require_safe
def projector(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the board for a projector. It has only public data, whoever is signed in."""
    visit = Visit(request, slug)
    query = _board_query(visit)
    visit.viewer = VISITOR
    shown = CachedFirstPage(visit.phase).board if query["page"] == 1 else snapshot(visit.phase, query["page"])
    return visit.render("projector", board=shown, is_pinned="phase" in query)


@require_safe
@xframe_options_exempt
def embedded(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the board for a frame on any site. It has only public data and no forms, whoever is signed in."""
    visit = Visit(request, slug)
    if not VISITOR.may_visit(visit.competition):
        raise Http404
    query, visit.viewer = _board_query(visit), VISITOR
    first_page = None if query["division"] else CachedFirstPage(visit.phase)
    shown = first_page.board if first_page else snapshot(visit.phase, 1, query["division"])
    response = visit.render("embedded", board=shown, live=first_page and first_page.html("board"))
    response["Content-Security-Policy"] = POLICY.replace("frame-ancestors 'none'", "form-action 'none'")
    return response


@require_safe
def embedding(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("embedding", is_public=VISITOR.may_visit(visit.competition))


def _board_query(visit: Visit) -> dict[str, Any]:
    """Return the page and the division that are asked for, and set the visit's phase."""
    query = BoardQuerySerializer(data=visit.request.GET)
    if not query.is_valid():
        raise Http404
    visit.phase = chosen_phase(visit.competition, query.validated_data.get("phase"))
    return dict(query.validated_data)


@require_safe
def board(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = _board_query(visit)
    page, division = query["page"], query["division"]
    checks = visit.phase.batches.filter(Batch.PUBLISHED_CHECK)
    fresh = checks.first() if visit.has("published_checks") else None
    first_page = CachedFirstPage(visit.phase) if page == 1 and not division else None
    return visit.render(
        "board",
        board=first_page.board if first_page else snapshot(visit.phase, page, division),
        live=first_page and first_page.html("board"),
        fresh=fresh and not visit.phase.hidden_from and fresh_seeds.comparisons(fresh),
    )


@require_safe
def page(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("page", written=get_object_or_404(visit.competition.pages, slug=name))


@require_safe
def image(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    found = get_object_or_404(Visit(request, slug).competition.images, name=name)
    return HttpResponse(blobs.read(found.digest), content_type=found.media_type)


@require_safe
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    visit.phase = chosen_phase(visit.competition, request.GET.get("phase"))
    versions = list(visit.competition.policy_versions.reverse())
    return visit.render("rules", policy_versions=versions, **_terms(visit))


def _terms(visit: Visit) -> dict[str, Any]:
    return {
        "phases": [(each, each.state(timezone.now())) for each in visit.competition.phases.all()],
        "terms": list(terms.for_submitting(visit.phase)),
    }


@require_safe
def viewer(request: HttpRequest, challenge: str) -> HttpResponse:
    """Serve a challenge's replay viewer from the challenge's package."""
    with suppress(SettingsError):
        if module := CHALLENGES.load(challenge).viewer:
            return HttpResponse(module.read_bytes(), content_type="text/javascript; charset=utf-8")
    raise Http404
