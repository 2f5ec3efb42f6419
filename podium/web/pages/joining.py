"""What a person fills in to join a team, and the page of the terms."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from competitions.models import Competition, Team
from competitions.refusal import Refusal
from competitions.teams import acceptance, registration
from podium.web.visit import Visit


def application(request: HttpRequest, competition: Competition) -> registration.Application:
    answers = {each.pk: request.POST.get(f"answer-{each.pk}", "") for each in competition.questions.all()}
    return registration.Application(request.POST.get("terms", ""), answers)


def form_context(request: HttpRequest, competition: Competition) -> dict[str, Any]:
    """Return the context of podium/_application.html."""
    typed, user = application(request, competition), request.user
    return {
        "questions": [(each, typed.answers.get(each.pk, "")) for each in competition.questions.all()],
        "terms_version": acceptance.current(competition),
        "accepted": typed.terms,
        "needs_confirmation": isinstance(user, User) and registration.needs_confirmation(competition, user),
    }


def acceptance_context(request: HttpRequest, team: Team) -> dict[str, Any]:
    awaited = acceptance.awaited(team)
    return {"must_accept": None in awaited or request.user in awaited}


@require_http_methods(["GET", "HEAD", "POST"])
def terms(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    if (version := acceptance.current(visit.competition)) is None:
        raise Http404
    team = visit.viewer.team
    context = {"version": version, **(acceptance_context(request, team) if team else {})}
    if request.method != "POST":
        return visit.render("terms", HTTPStatus.OK, **context)
    if team is None:
        raise PermissionDenied
    member = team.members.filter(user=request.user.pk or 0).first()
    try:
        acceptance.accept(team, member.user if member else None, request.POST.get("terms", ""))
    except Refusal as refusal:
        return visit.render("terms", HTTPStatus.CONFLICT, refusal=refusal, **context)
    return redirect("podium:own-team", slug)
