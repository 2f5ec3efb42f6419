"""Registering a team, and its own page: uploads, history, members, invitation and token."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from competitions import visitors
from competitions.api.errors import STATUS_OF_REFUSAL
from competitions.models import Member, Team
from competitions.services import audit, registration, teams
from competitions.services.refusal import Refusal
from leaderboards.pages import uploads
from leaderboards.pages.visit import Visit


@require_http_methods(["GET", "HEAD", "POST"])
def own_team(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    member = visit.competition.members.filter(user=request.user.pk or 0).first()
    team = visit.viewer.team or (
        member.team if member else None
    )  # one that awaits approval is no viewer's team yet
    member = member if member and member.team == team and not visit.viewer.is_borrowed else None
    context: dict[str, Any] = {
        "team": team,
        "member": member,
        "closed": registration.obstacle(visit.competition),
        **(uploads.of_team(visit, team) if team and not team.is_pending else {}),
    }
    if request.method != "POST":
        return visit.render("own_team", **context)
    if "upload" in request.POST and visit.viewer.team:
        try:
            uploads.accept(request, visit.viewer.team)
        except Refusal as refusal:
            return visit.render("own_team", STATUS_OF_REFUSAL[refusal.code], not_taken=refusal, **context)
        return redirect(request.path)
    try:
        if token := _act(visit, team, member):
            return visit.render("own_team", token=token, **context)  # the only time that it is shown
    except Refusal as refusal:
        name = request.POST.get("name", "")
        return visit.render("own_team", HTTPStatus.CONFLICT, refusal=refusal, typed=name, **context)
    return redirect(
        "podium:home" if visit.competition.is_private and "leave" in request.POST else request.path
    )


def _act(visit: Visit, team: Team | None, member: Member | None) -> str | None:
    request, competition = visit.request, visit.competition
    if "register" in request.POST and isinstance(request.user, User):
        registration.register(competition, request.user, request.POST.get("name", ""))
    elif "leave" in request.POST and member:
        registration.leave(member)
    elif "invitation" in request.POST and team:
        teams.replace_invitation(team)
    elif "token" in request.POST and team and not team.is_pending:
        had_token, token = visitors.has_token(request, competition), teams.replace_own_tokens(team)
        audit.note(competition.pk, member or f"The team {team}", f"Replaced the tokens of {team}.")
        if had_token:
            visitors.sign_in(request, competition, token)
        return token
    else:
        raise PermissionDenied
    return None


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """The link is the secret, so it names the competition even if that is private."""
    team = get_object_or_404(Team, invitation=code, is_house=False, is_baseline=False)
    if request.method != "POST" or not isinstance(request.user, User):
        return render(request, "podium/invitation.html", {"team": team})
    try:
        registration.join(team, request.user)
    except Refusal as refusal:
        context = {"team": team, "refusal": refusal}
        return render(request, "podium/invitation.html", context, status=HTTPStatus.CONFLICT)
    if team.competition.is_draft:
        return render(request, "podium/invitation.html", {"team": team, "has_joined": True})
    return redirect("podium:own-team", team.competition.slug)
