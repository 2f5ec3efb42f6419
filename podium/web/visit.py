"""The context that all pages of a competition share."""

from functools import cache
from http import HTTPStatus
from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from challenges.contracts.requests import Audience
from competitions import disclosure, extensions
from competitions.extensions import Tab
from competitions.judging import workers
from competitions.models import Batch, Competition, Image, Message, Page
from competitions.phases.countdown import Moment
from competitions.teams import sessions
from podium.web.branding import Brand

EXPORTING = "podium.exporting"  # a key in request.META while a static site is being exported


@cache
def _competitions() -> QuerySet[Competition]:
    """Return the competitions, each with a flag for the parts that many lack. That saves a query for each."""
    own = {"competition": OuterRef("pk")}
    return Competition.objects.prefetch_related("phases").annotate(
        has_pages=Exists(Page.objects.filter(**own)),
        has_images=Exists(Image.objects.filter(**own)),
        has_messages=Exists(Message.objects.filter(**own)),
        has_published_checks=Exists(
            Batch.objects.filter(Batch.PUBLISHED_CHECK, phase__competition=OuterRef("pk"))
        ),
    )


class Visit:
    """A request for one of a competition's pages. Raises Http404 if the viewer may not see them."""

    def __init__(self, request: HttpRequest, slug: str) -> None:
        self.request = request
        competitions = _competitions().annotate(has_unsandboxed_workers=Exists(workers.unsandboxed()))
        self.competition = get_object_or_404(competitions, slug=slug)
        self.viewer = sessions.viewer_of(request, self.competition)
        if not self.viewer.may_visit(self.competition):
            raise Http404
        if stopped := self.competition.stoppage:
            raise stopped
        if self.viewer.is_viewing_as_team and request.method == "POST":
            raise PermissionDenied("You are viewing the site as a team, and cannot act for it.")
        self.phase = self.competition.current_phase(timezone.now())

    def has(self, part: Literal["pages", "images", "messages", "published_checks"]) -> bool:
        return bool(getattr(self.competition, f"has_{part}"))

    @property
    def has_lineage(self) -> bool:
        """Return whether there is a lineage page, which needs a phase that publishes source."""
        is_open = any(each.source_audience == Audience.PUBLIC for each in self.competition.phases.all())
        return is_open and self.competition.plugins.replays_entries

    def render(self, name: str, status: int = HTTPStatus.OK, **context: Any) -> HttpResponse:
        """Render a page. `name` is "board" for podium/board.html, or "app/page" for app/page.html."""
        competition, now = self.competition, timezone.now()
        context |= {
            "competition": competition,
            "brand": None if EXPORTING in self.request.META else Brand.of(competition, self.has("images")),
            "viewer": self.viewer,
            "tab": name,
            "is_export": EXPORTING in self.request.META,
            "has_token_cookie": sessions.has_token(self.request, competition),
            "phase": self.phase,
            "phase_moment": Moment.of(self.phase, now),
            "request": self.request,
            "tabs": self._tabs(),
            "has_lineage": self.has_lineage,
            "news": self._news(),
        }
        for extension in extensions.of(competition):
            context |= extension.page_context(name, context)
        with timezone.override(competition.time_zone):
            template = f"{name}.html" if "/" in name else f"podium/{name}.html"
            return render(self.request, template, context, status=status)

    def _news(self) -> Message | None:
        if not self.has("messages"):
            return None
        return disclosure.messages(self.viewer, self.competition).exclude(text="").first()

    def _tabs(self) -> list[Tab]:
        def tab(label: str, name: str, *pages: str) -> Tab:
            return Tab(label, reverse(f"podium:{name}", args=[self.competition.slug]), pages)

        competition = self.competition
        added = [tab for each in extensions.of(competition) for tab in each.tabs(competition, self.viewer)]
        tabs = [tab("Overview", "overview"), tab("Board", "board")]
        tabs += [each for each in added if not each.is_last]
        if competition.plugins.kind.takes_uploads:
            tabs.append(tab("Submissions", "submissions", "submission", "diff"))
        if self.has_lineage:
            tabs.append(tab("Lineage", "lineage"))
        tabs.append(tab("Rules", "rules"))
        if self.has("pages"):
            tabs += [Tab(each.title, each.get_absolute_url()) for each in competition.pages.all()]
        tabs += [tab("Messages", "messages"), *(each for each in added if each.is_last)]
        return [each for each in tabs if each.is_exported or EXPORTING not in self.request.META]
