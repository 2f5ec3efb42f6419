"""The list of competitions, and each one's overview, board and rules."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from competitions import kit, terms, visitors
from competitions.disclosure import VISITOR
from competitions.lookup import chosen_phase
from competitions.models import Batch
from competitions.models.case import case_counts
from competitions.plugins import CHALLENGES
from competitions.services import fresh_seeds
from leaderboards.api.board import BoardQuerySerializer
from leaderboards.front import Front
from leaderboards.moment import Moment
from leaderboards.pages.visit import Visit
from leaderboards.snapshot import leaders, snapshot
from scoring.plugin import SettingsError


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    phases = (each.current_phase(now) for each in visitors.open_to(request).prefetch_related("phases"))
    listed = [(Moment.of(phase, now), leaders(phase)) for phase in phases]
    listed.sort(key=lambda each: each[0].state == "closed")
    return render(request, "podium/home.html", {"competitions": listed})


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render(
        "overview",
        board=Front(visit.phase.pk).board,
        leaders=leaders(visit.phase),
        starter=f"{kit.folder(visit.phase)}/{kit.starter_name(visit.competition.format) or 'YOUR_ENTRY'}",
        **_terms(visit),
    )


@require_safe
def projector(request: HttpRequest, slug: str) -> HttpResponse:
    """It shows what is public, whoever is signed in."""
    visit = Visit(request, slug)
    visit.phase = chosen_phase(visit.competition, request.GET.get("phase"))
    visit.viewer = VISITOR
    return visit.render(
        "projector", board=Front(visit.phase.pk).board, is_pinned=bool(request.GET.get("phase"))
    )


@require_safe
def board(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = BoardQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise Http404
    visit.phase = chosen_phase(visit.competition, query.validated_data.get("phase"))
    page, division = query.validated_data["page"], query.validated_data["division"]
    fresh = visit.phase.batches.filter(kind=Batch.Kind.FRESH_SEEDS, state=Batch.State.APPLIED).first()
    front = Front(visit.phase.pk) if page == 1 and not division else None
    return visit.render(
        "board",
        board=front.board if front else snapshot(visit.phase, page, division),
        live=front and front.html("board"),
        fresh=fresh and not visit.phase.hidden_from and fresh_seeds.comparisons(fresh),
    )


@require_safe
def page(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("page", written=get_object_or_404(visit.competition.pages, slug=name))


@require_safe
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render(
        "rules",
        case_counts=case_counts(visit.phase),
        editions=list(visit.competition.editions.reverse()),
        **_terms(visit),
    )


def _terms(visit: Visit) -> dict[str, Any]:
    return {
        "phases": [(each, each.state(timezone.now())) for each in visit.competition.phases.all()],
        "terms": list(terms.for_submitting(visit.phase)),
    }


@require_safe
def viewer(request: HttpRequest, challenge: str) -> HttpResponse:
    """A challenge's replay viewer, which comes from its own package."""
    try:
        module = CHALLENGES.load(challenge).viewer
    except SettingsError:
        module = None
    if module is None:
        raise Http404
    return HttpResponse(module.read_bytes(), content_type="text/javascript; charset=utf-8")
