"""Registering a team, and its own page: uploads, history, members, invitation and token."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from competitions.models import Member, Team
from competitions.refusal import Refusal
from competitions.submissions import lineage
from competitions.teams import registration, sessions, token_display, tokens
from podium.web.pages import joining, team_access, uploads
from podium.web.visit import Visit


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def own_team(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    member = visit.competition.members.filter(user=request.user.pk or 0).first()
    team = visit.viewer.team or (member.team if member else None)  # a pending team is not on the viewer
    member = member if member and member.team == team and not visit.viewer.is_viewing_as_team else None
    context: dict[str, Any] = {
        "team": team,
        "member": member,
        "removable": sessions.removable_members(request, team) if team else (),
        "closed": registration.obstacle(visit.competition),
    }
    context |= (
        joining.acceptance_context(request, team)
        if team
        else joining.form_context(request, visit.competition)
    )
    if "upload" in request.POST and visit.viewer.team:
        return uploads.receive(visit, visit.viewer.team)
    if team and not team.is_pending:
        context |= uploads.of_team(visit.viewer, visit.phase) | uploads.form_context(visit, team)
    if request.method != "POST":
        if team and (confirmation := team_access.confirmation(visit, team, member)):
            return confirmation
        token = token_display.shown_token(request, team)
        return visit.render("own_team", token=token, shown_minutes=token_display.SHOWN_MINUTES, **context)
    try:
        return _handle_action(visit, team, member)
    except Refusal as refusal:
        name = request.POST.get("name", "")
        return visit.render("own_team", HTTPStatus.CONFLICT, refusal=refusal, typed=name, **context)


def _handle_action(visit: Visit, team: Team | None, member: Member | None) -> HttpResponse:
    request = visit.request
    if "token" in request.POST and team:
        return team_access.new_token(visit, team, member)
    if "leave" in request.POST and member:
        return team_access.leave(visit, member)
    if "register" in request.POST and isinstance(request.user, User):
        filled_in = joining.application(request, visit.competition)
        registration.register(visit.competition, request.user, request.POST.get("name", ""), filled_in)
    elif "forget_parent" in request.POST and team:
        lineage.choose_parent(team, None)
    elif "invitation" in request.POST and team:
        tokens.replace_invitation(team)
    else:
        raise PermissionDenied
    return redirect(request.path)


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Show or accept an invitation. The link is secret, so the page may name a private competition."""
    team = get_object_or_404(Team, Team.ENTRANTS, invitation=code)
    context = {"team": team, **joining.form_context(request, team.competition)}
    if request.method != "POST" or not isinstance(request.user, User):
        has_joined = team.members.filter(user=request.user.pk or 0).exists()
        return render(request, "podium/invitation.html", context | {"has_joined": has_joined})
    try:
        registration.join(team, request.user, joining.application(request, team.competition))
    except Refusal as refusal:
        context["refusal"] = refusal
        return render(request, "podium/invitation.html", context, status=HTTPStatus.CONFLICT)
    if team.competition.is_draft:
        return redirect(request.path)
    return redirect("podium:own-team", team.competition.slug)
