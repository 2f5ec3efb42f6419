"""Announcements, and a team's questions."""

from http import HTTPStatus

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from competitions import disclosure
from competitions.refusal import Refusal
from competitions.teams import messages as service
from leaderboards.snapshot import PAGE_ROWS
from podium.web.visit import Visit


@require_http_methods(["GET", "HEAD", "POST"])
def messages(request: HttpRequest, slug: str) -> HttpResponse:
    visit, question = Visit(request, slug), request.POST.get("question", "")
    visible = disclosure.messages(visit.viewer, visit.competition)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    if request.method != "POST":
        return visit.render("messages", page=page)
    if visit.viewer.team is None:
        raise PermissionDenied("Only a team can ask. Sign in first.")
    try:
        service.ask(visit.viewer.team, question)
    except Refusal as refusal:
        return visit.render("messages", HTTPStatus.CONFLICT, page=page, refusal=refusal, question=question)
    return redirect(request.path)
