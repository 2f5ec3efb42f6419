"""The pages that list and compare briefs and claims. A static export consists of these pages too."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from competitions import blobs, disclosure
from competitions.models import Submission
from formats.lab import visibility
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.models import briefs_of
from formats.lab.pages import exhibits, html_player
from formats.lab.services import reports
from formats.lab.visibility import ShownClaim
from podium.web.visit import EXPORTING, Visit

PAGE_CARDS = 24


class LabVisit(Visit):
    challenge: ClaimChallenge

    def __init__(self, request: HttpRequest, slug: str) -> None:
        super().__init__(request, slug)
        if (challenge := self.competition.plugins.challenge_of(ClaimChallenge)) is None:
            raise Http404
        self.challenge = challenge
        self.visible = disclosure.submissions(self.viewer, self.competition)

    def claim(self, number: int) -> ShownClaim:
        submission = get_object_or_404(self.visible, number=number)
        return visibility.show_claims(self.viewer, self.competition, [submission])[0]

    def cards(self, listed: QuerySet[Submission]) -> dict[str, Any]:
        page = Paginator(listed, PAGE_CARDS).get_page(asked := self.request.GET.get("page", "1"))
        if EXPORTING in self.request.META and asked != str(page.number):
            raise Http404  # or each link past the last page would make a copy of it
        claims = visibility.show_claims(self.viewer, self.competition, list(page))
        return {"page": page, "cards": [(claim, exhibits.poster(claim)) for claim in claims]}


@require_safe
def gallery(request: HttpRequest, slug: str) -> HttpResponse:
    visit = LabVisit(request, slug)
    return visit.render("lab/gallery", **visit.cards(visibility.gallery(visit.visible)))


@require_safe
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    visit = LabVisit(request, slug)
    is_insider = visit.viewer.is_maintainer or visit.viewer.is_organizer
    reported = is_insider and reports.reported(visit.competition).select_related("submission", "brief")
    return visit.render("lab/queue", reported=reported, **visit.cards(visibility.unreviewed(visit.visible)))


@require_safe
def briefs(request: HttpRequest, slug: str) -> HttpResponse:
    visit = LabVisit(request, slug)
    newest = {each.name: each for each in briefs_of(visit.competition)}
    listed = [(each.pk, each.as_value(visit.challenge)) for each in newest.values()]
    listed.sort(key=lambda each: list(each[1].facts.values())[:1])
    return visit.render("lab/briefs", briefs=listed)


@require_safe
def brief(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    visit = LabVisit(request, slug)
    stored = get_object_or_404(briefs_of(visit.competition), pk=id)
    return visit.render(
        "lab/brief",
        brief=stored.as_value(visit.challenge),
        versions=list(stored.problem.briefs.filter(name=stored.name)),
        **visit.cards(visibility.gallery(visit.visible).filter(claim__brief=stored)),
    )


@require_safe
def compare(request: HttpRequest, slug: str, number: int, id: int) -> HttpResponse:
    visit = LabVisit(request, slug)
    first, second = visit.claim(number), visit.claim(id)
    if first.brief.id != second.brief.id:
        raise Http404
    return visit.render(
        "lab/compare",
        sides=[exhibits.claim_context(first), exhibits.claim_context(second)],
        brief=first.brief,
        is_one_version=first.brief_key == second.brief_key,
        is_one_group=first.content.group == second.content.group,
    )


@require_safe
@xframe_options_sameorigin
def play(request: HttpRequest, slug: str, number: int, digest: str) -> HttpResponse:
    claim = LabVisit(request, slug).claim(number)
    pages = [each.sha256 for each in claim.content.artifacts if each.kind == "html"]
    if not (claim.has_files and digest in pages):
        raise Http404
    return HttpResponse(html_player.document(blobs.read(digest)), headers=html_player.HEADERS)
