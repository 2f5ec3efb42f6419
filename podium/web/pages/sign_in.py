"""Signing in and out with a team's token."""

import re
from http import HTTPStatus

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competitions import extensions
from competitions.models import Competition
from competitions.refusal import Refusal
from competitions.teams import rate_limits, sessions, tokens
from podium.web.visit import Visit


@require_http_methods(["GET", "HEAD", "POST"])
def sign_in(request: HttpRequest, slug: str) -> HttpResponse:
    """Sign in with a token. Until that succeeds, a private competition appears not to exist."""
    competition, is_post = Competition.objects.filter(slug=slug).first(), request.method == "POST"
    if is_post and competition and sessions.sign_in(request, competition, request.POST.get("token", "")):
        return _signed_in(request, competition)
    if is_post and (throttled := count_wrong_token(request)):
        return throttled
    try:
        visit = Visit(request, slug)
    except Http404:
        context = {"slug": slug, "refused": is_post}
        return render(request, "podium/not_found.html", context, status=HTTPStatus.NOT_FOUND)
    return visit.render("sign_in", HTTPStatus.FORBIDDEN if is_post else HTTPStatus.OK, refused=is_post)


@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_anywhere(request: HttpRequest) -> HttpResponse:
    """Sign in to whichever competition the token is for."""
    token, is_post = request.POST.get("token", ""), request.method == "POST"
    if is_post and (team := tokens.team_with(tokens.token_digest(token), "manage")):
        sessions.sign_in(request, team.competition, token)
        return _signed_in(request, team.competition)
    if is_post and (throttled := count_wrong_token(request)):
        return throttled
    context = {"refused": is_post, "teams": sessions.token_teams(request)}
    return render(
        request,
        "podium/token_sign_in.html",
        context,
        status=HTTPStatus.FORBIDDEN if is_post else HTTPStatus.OK,
    )


def _signed_in(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not sessions.viewer_of(request, competition).may_visit(competition):
        messages.success(
            request, f"You are signed in. {competition} appears here once its organizer opens it."
        )
        return redirect("podium:home")
    if re.fullmatch("[0-9]{1,9}", wanted := request.GET.get("submission", "")):
        return redirect("podium:submission", competition.slug, wanted)
    pages = (each.team_page for each in extensions.of(competition))
    return redirect(next(filter(None, pages), "podium:own-team"), competition.slug)


def count_wrong_token(request: HttpRequest) -> HttpResponse | None:
    """Count a wrong token from this IP address. Return an error page if the address has sent too many."""
    try:
        rate_limits.wrong_token(request.META["REMOTE_ADDR"])
    except Refusal as refusal:
        context = {"reason": refusal}
        return render(request, "podium/forbidden.html", context, status=HTTPStatus.TOO_MANY_REQUESTS)
    return None


@require_http_methods(["GET", "HEAD", "POST"])
def sign_out(request: HttpRequest, slug: str) -> HttpResponse:
    if request.method == "POST" and (competition := Competition.objects.filter(slug=slug).first()):
        sessions.sign_out(request, competition)
    return redirect("podium:board", slug)
