"""The season's pages on the site."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from pydantic import ValidationError

from competitions import audit
from competitions.models import Team
from competitions.phases.lookup import chosen_phase
from competitions.refusal import Refusal
from competitions.teams import acceptance, sessions, token_display, tokens
from formats.season import visibility
from formats.season.client_snippets import snippets
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.kind import Declaration
from formats.season.models import Playbook, practice_id
from formats.season.services import declarations, playbooks
from podium.web.pages.sign_in import count_wrong_token
from podium.web.paging import page_of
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
    """Show how to connect. Tokens are stored hashed, so the page has one only just after it is entered."""
    visit = _visit(request, slug)
    if "token" in request.POST:
        if not sessions.sign_in(request, visit.competition, token := request.POST["token"].strip()):
            return count_wrong_token(request) or _render_connect(visit, HTTPStatus.FORBIDDEN, refused=True)
        return token_display.redirect_showing(request, "team", [token], request.path)
    if "secret_address" in request.POST and visit.viewer.team:
        return _make_secret_address(visit, visit.viewer.team)
    if request.method == "POST" and visit.viewer.team:
        try:
            fields = {name: request.POST.get(name, "") for name in ("model", "version")}
            declaration = Declaration(**fields, multi_model="multi_model" in request.POST)
            declarations.declare(visit.viewer.team, declaration)
        except ValidationError as error:
            return _render_connect(visit, HTTPStatus.BAD_REQUEST, model_error=explain(error))
        except Refusal as refusal:
            return _render_connect(visit, HTTPStatus.CONFLICT, model_error=str(refusal))
        return redirect(f"{request.path}#model")
    return _render_connect(visit)


@transaction.atomic
def _make_secret_address(visit: Visit, team: Team) -> HttpResponse:
    sessions.lock_as_team(visit.request, team)
    try:
        token = tokens.add_own_token(team, "Secret address", is_play_only=True)
    except Refusal as refusal:
        return _render_connect(visit, HTTPStatus.CONFLICT, address_error=str(refusal))
    audit.note(team.competition_id, f"The team {team}", f"Made a secret address for {team}.")
    return token_display.redirect_showing(visit.request, "address", [token], visit.request.path)


def _render_connect(visit: Visit, status: int = HTTPStatus.OK, **context: Any) -> HttpResponse:
    token = token_display.shown_token(visit.request, visit.viewer.team)
    address, bearer = visit.request.build_absolute_uri("/mcp"), token or "YOUR_TOKEN"
    secret = token_display.shown_token(visit.request, visit.viewer.team, "address")
    if team := visit.viewer.team:
        own = visibility.attempts(visit.viewer, visit.competition).filter(team=team)
        context |= {
            "declared": declarations.declared(team),
            "model_lock": declarations.change_refusal(team),
            "warnings": team.warnings(),
            "terms_refusal": acceptance.refusal(team),
            "attempts": visibility.show_attempts(visit.viewer, list(own[:OWN_ATTEMPTS])),
        }
    return visit.render(
        "season/connect",
        status,
        address=address,
        token=bearer,
        has_token=bool(token),
        snippets=snippets(address, bearer),
        secret_address=secret and f"{address}/t/{secret}",
        practice=[practice_id(problem) for problem in visit.competition.plugins.challenges],
        **context,
    )


@require_safe
def attempts(request: HttpRequest, slug: str) -> HttpResponse:
    visit = _visit(request, slug)
    visible = visibility.attempts(visit.viewer, visit.competition)
    page = page_of(request, visible, "pk")
    shown = visibility.show_attempts(visit.viewer, page.items)
    return visit.render("season/attempts", page=page, attempts=shown)


@require_safe
def attempt(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = _visit(request, slug)
    stored = get_object_or_404(visibility.attempts(visit.viewer, visit.competition), pk=id)
    [shown] = visibility.show_attempts(visit.viewer, [stored], with_replays=True)
    visit.phase = stored.phase
    return visit.render("season/attempt", attempt=shown)


@require_http_methods(["GET", "HEAD", "POST"])
def playbook(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    """Show a playbook. Its owner, reviewer and publisher each act on the exact text that they see."""
    visit = Visit(request, slug)
    visible = visibility.playbooks(visit.viewer, visit.competition)
    if (shown := next((each for each in visible if each.pk == id), None)) is None:
        raise Http404
    viewer = visit.viewer
    may = {"own": viewer.team == shown.team, "review": viewer.is_maintainer, "publish": viewer.is_organizer}
    if request.method != "POST":
        return visit.render("season/playbook", playbook=shown, may=may)
    try:
        _act_on_playbook(request, shown, may)
    except Refusal as refusal:
        return visit.render("season/playbook", HTTPStatus.CONFLICT, playbook=shown, may=may, refusal=refusal)
    return redirect(shown)


def _act_on_playbook(request: HttpRequest, shown: Playbook, may: dict[str, bool]) -> None:
    digest = request.POST.get("digest", "")
    match request.POST.get("action"):
        case "offer" if may["own"]:
            playbooks.offer_excerpts(shown, request.POST.get("excerpts", ""))
        case "consent" if may["own"]:
            if not request.POST.get("agreed"):
                raise Refusal("no_consent", "Tick the box to consent.")
            playbooks.consent(shown, digest)
        case "withdraw" if may["own"]:
            playbooks.withdraw_consent(shown)
        case "review" if may["review"] and request.user.pk:
            playbooks.review(shown, digest, request.user.pk)
        case "publish" if may["publish"]:
            playbooks.publish(shown, digest)
        case "unpublish" if may["publish"]:
            playbooks.unpublish(shown)
        case _:
            raise PermissionDenied
