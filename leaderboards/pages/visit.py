"""What the pages of a competition share."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from challenges.requests import Audience
from competitions import disclosure, visitors
from competitions.models import Competition
from leaderboards.moment import Moment

EXPORTING = "podium.exporting"  # in the META of a request that makes a static site


class Visit:
    """A request for one of a competition's pages. To those who may not see it, it does not exist."""

    def __init__(self, request: HttpRequest, slug: str) -> None:
        self.request = request
        self.competition = get_object_or_404(Competition.objects.prefetch_related("phases"), slug=slug)
        self.viewer = visitors.viewer_of(request, self.competition)
        if not self.viewer.may_visit(self.competition):
            raise Http404
        if stopped := self.competition.stoppage:
            raise stopped
        if self.viewer.is_borrowed and request.method == "POST":
            raise PermissionDenied("You are viewing the site as a team, and cannot act for it.")
        self.phase = self.competition.current_phase(timezone.now())

    @property
    def has_lineage(self) -> bool:
        """Only where source is published."""
        is_open = any(each.source_audience == Audience.PUBLIC for each in self.competition.phases.all())
        return is_open and self.competition.format.replays_entries

    def render(self, name: str, status: int = HTTPStatus.OK, **context: Any) -> HttpResponse:
        competition, now = self.competition, timezone.now()
        context |= {
            "competition": competition,
            "viewer": self.viewer,
            "tab": name,
            "is_export": EXPORTING in self.request.META,
            "has_token_cookie": visitors.has_token(self.request, competition),
            "phase": self.phase,
            "phase_moment": Moment.of(self.phase, now),
            "has_lineage": self.has_lineage,
            "playbooks": disclosure.playbooks(self.viewer, competition),
            "news": disclosure.messages(self.viewer, competition).exclude(text="").first(),
        }
        with timezone.override(competition.time_zone):
            return render(self.request, f"podium/{name}.html", context, status=status)
