"""The pages of a competition that remote agents play."""

from http import HTTPStatus
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from pydantic import ValidationError

from competitions.phases.lookup import chosen_phase
from competitions.refusal import Refusal
from competitions.teams import sessions, token_display
from formats.season import visibility
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.kind import Declaration
from formats.season.models.attempt import practice_id
from formats.season.services import declarations
from leaderboards.snapshot import PAGE_ROWS
from podium.web.pages.sign_in import count_wrong_token
from podium.web.visit import Visit
from scoring.plugin import explain

OWN_ATTEMPTS = 20


def _visit(request: HttpRequest, slug: str) -> Visit:
    visit = Visit(request, slug)
    if not tools_of(visit.competition.plugins.challenges):
        raise Http404
    return visit


@require_safe
def schedule(request: HttpRequest, slug: str) -> HttpResponse:
    visit, now = _visit(request, slug), timezone.now()
    visit.phase = chosen_phase(visit.competition, request.GET.get("phase"))
    listed = visibility.sub_rounds(visit.competition).filter(window__phase=visit.phase)
    shown = [visibility.show_sub_round(each, now) for each in listed]
    live = [each for each in shown if not each.cancelled]
    windows = list(visit.phase.windows.all())
    moments = [moment for each in shown for moment in (each.opens_at, each.gate_closes_at, each.deadline_at)]
    moments += [window.closes_at for window in windows]
    return visit.render(
        "season/schedule",
        now=now,
        windows=[(window, [each for each in shown if each.window == window.number]) for window in windows],
        current=next((window for window in windows if now < window.closes_at), None),
        playing=next((each for each in live if each.opens_at <= now < each.deadline_at), None),
        coming=next((each for each in live if now < each.opens_at), None),
        changes_at=min((moment for moment in moments if moment > now), default=None),
    )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def connect(request: HttpRequest, slug: str) -> HttpResponse:
    """Only a hash of a token is kept, so the configuration has the token only just after it was entered."""
    visit = _visit(request, slug)
    if "token" in request.POST:
        if not sessions.sign_in(request, visit.competition, token := request.POST["token"].strip()):
            return count_wrong_token(request) or _connect(visit, HTTPStatus.FORBIDDEN, refused=True)
        return token_display.redirect_showing(request, "team", [token], request.path)
    if request.method == "POST" and visit.viewer.team:
        try:
            fields = {name: request.POST.get(name, "") for name in ("model", "version")}
            declarations.declare(
                visit.viewer.team, Declaration(**fields, multi_model="multi_model" in request.POST)
            )
        except ValidationError as error:
            return _connect(visit, HTTPStatus.BAD_REQUEST, model_error=explain(error))
        except Refusal as refusal:
            return _connect(visit, HTTPStatus.CONFLICT, model_error=str(refusal))
        return redirect(f"{request.path}#model")
    return _connect(visit)


def _connect(visit: Visit, status: int = HTTPStatus.OK, **context: Any) -> HttpResponse:
    token = token_display.shown_token(visit.request, visit.viewer.team)
    address, bearer = visit.request.build_absolute_uri("/mcp"), token or "YOUR_TOKEN"
    server = {"type": "http", "url": address, "headers": {"Authorization": f"Bearer {bearer}"}}
    if team := visit.viewer.team:
        own = visibility.attempts(visit.viewer, visit.competition).filter(team=team)
        context |= {
            "declared": declarations.declared(team),
            "model_lock": declarations.lock(team),
            "warnings": team.warnings(),
            "attempts": visibility.show_attempts(visit.viewer, list(own[:OWN_ATTEMPTS])),
        }
    return visit.render(
        "season/connect",
        status,
        address=address,
        token=bearer,
        has_token=bool(token),
        configuration={"mcpServers": {"podium": server}},
        practice=[practice_id(problem) for problem in visit.competition.plugins.challenges],
        **context,
    )


@require_safe
def attempts(request: HttpRequest, slug: str) -> HttpResponse:
    visit = _visit(request, slug)
    visible = visibility.attempts(visit.viewer, visit.competition)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    return visit.render(
        "season/attempts", page=page, attempts=visibility.show_attempts(visit.viewer, list(page))
    )


@require_safe
def attempt(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = _visit(request, slug)
    record = get_object_or_404(visibility.attempts(visit.viewer, visit.competition), pk=id)
    [shown] = visibility.show_attempts(visit.viewer, [record], with_replays=True)
    visit.phase = record.phase
    return visit.render("season/attempt", attempt=shown)
