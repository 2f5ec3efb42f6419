"""The page on which a team makes and revokes its tokens one by one."""

from datetime import timedelta
from http import HTTPStatus

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from competitions import audit
from competitions.models import Team
from competitions.refusal import Refusal
from competitions.teams import sessions, token_display, tokens
from competitions.teams.names import plain_text
from podium.web.visit import Visit

LIFETIMES = {"": "Never", "1": "In a day", "7": "In a week", "30": "In 30 days", "365": "In a year"}


@require_http_methods(["GET", "HEAD", "POST"])
def team_tokens(request: HttpRequest, slug: str) -> HttpResponse:
    visit, refusal = Visit(request, slug), None
    if (team := visit.viewer.team) is None:
        return redirect("podium:own-team", slug)
    if request.method == "POST":
        try:
            return _act(visit, team)
        except Refusal as refused:
            refusal = refused
    return visit.render(
        "tokens",
        HTTPStatus.CONFLICT if refusal else HTTPStatus.OK,
        refusal=refusal,
        listed=team.tokens.order_by("id"),
        lifetimes=LIFETIMES,
        token=token_display.shown_token(request, team, "tokens"),
        shown_minutes=token_display.SHOWN_MINUTES,
    )


@transaction.atomic
def _act(visit: Visit, team: Team) -> HttpResponse:
    request, posted = visit.request, visit.request.POST
    sessions.lock_as_team(request, team)
    who = request.user if request.user.is_authenticated else f"The team {team}"
    if "revoke" in posted:
        if token := next((each for each in team.tokens.all() if str(each.pk) == posted["revoke"]), None):
            token.delete()
            audit.note(team.competition_id, who, f"Revoked the token {token.name!r} of {team}.")
            messages.success(request, "The token no longer works.")
        return redirect(request.path)
    name, days = plain_text(posted.get("name", "")), posted.get("days", "")
    if not (0 < len(name) <= 80 and name.isprintable() and days in LIFETIMES):
        raise Refusal("invalid", "Give the token a name of up to 80 characters, and choose when it expires.")
    expires_at = timezone.now() + timedelta(days=int(days)) if days else None
    made = tokens.add_own_token(team, name, expires_at, is_play_only="play_only" in posted)
    audit.note(team.competition_id, who, f"Made the token {name!r} of {team}.")
    return token_display.redirect_showing(request, "tokens", [made], request.path)
