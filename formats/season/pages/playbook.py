"""A playbook's page. Its owner, its reviewer and its publisher each act on the very text that they see."""

from http import HTTPStatus

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from competitions.refusal import Refusal
from formats.season import visibility
from formats.season.models import Playbook
from formats.season.services import playbooks
from podium.web.visit import Visit


@require_http_methods(["GET", "HEAD", "POST"])
def playbook(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = Visit(request, slug)
    shown = next(
        (each for each in visibility.playbooks(visit.viewer, visit.competition) if each.pk == id), None
    )
    if shown is None:
        raise Http404
    may = {
        "own": visit.viewer.team == shown.team,
        "review": visit.viewer.is_maintainer,
        "publish": visit.viewer.is_organizer,
    }
    if request.method != "POST":
        return visit.render("season/playbook", playbook=shown, may=may)
    try:
        _act(request, shown, may)
    except Refusal as refusal:
        return visit.render("season/playbook", HTTPStatus.CONFLICT, playbook=shown, may=may, refusal=refusal)
    return redirect(shown)


def _act(request: HttpRequest, shown: Playbook, may: dict[str, bool]) -> None:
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
