"""The admin's pages that belong to one competition."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, cast

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path
from django.utils import timezone

from competitions import audit, extensions
from competitions.admin_site import Site
from competitions.models import Competition
from competitions.refusal import Refusal
from competitions.submissions import pending_uploads
from competitions.teams.sessions import organized_by
from scoring.plugin import SettingsError

CONFIRM, CONFIRMATION_KEY = "confirm", "podium-confirmation"  # in the query, and in the session
View = Callable[..., Any]
site = cast(Site, admin.site)


class Unconfirmed(Exception):
    def __init__(self, **context: Any) -> None:
        self.context = context


class AdminVisit:
    """An organizer's request for an admin page of one of their competitions."""

    def __init__(self, request: HttpRequest, competition: Competition) -> None:
        self.request, self.competition = request, competition
        self.action = request.POST.get("action", "")

    @property
    def user_id(self) -> int:
        assert self.request.user.pk
        return self.request.user.pk

    def render(self, name: str, title: str, **context: Any) -> HttpResponse:
        context = {"competition": self.competition, "tab": name, "title": title, **context}
        for extension in () if self.competition.stoppage else extensions.of(self.competition):
            context |= extension.page_context(f"admin/{name}", context)
        context = site.each_context(self.request) | context
        with timezone.override(self.competition.time_zone):
            return TemplateResponse(self.request, f"podium/admin/{name}.html", context).render()

    def confirm(self, question: str, *effects: str, button: str, is_grave: bool = False) -> None:
        """Unless the organizer has confirmed, undo the request's changes, and show a page that asks.

        A view can therefore act first, and then describe the exact effects. The page posts the form again.
        """
        if "confirmed" not in self.request.POST:
            raise Unconfirmed(title=question, effects=effects, button=button, is_grave=is_grave)

    def note(self, what: str) -> None:
        audit.note(self.competition.pk, self.request.user, what)

    def done(self, what: str, then: object = None) -> HttpResponse:
        """Add `what` to the audit log, show it as a message, and redirect to `then` or to this page."""
        self.note(what)
        messages.success(self.request, what)
        return redirect(cast(Any, then) or self.request.path)

    def serve(self, view: View, is_atomic: bool, **arguments: Any) -> Any:
        """Call the view. A POST runs in one transaction, and a refusal is shown as a warning."""
        address, session = self.request.get_full_path(), self.request.session
        if self.request.method != "POST":
            return self._confirmation() if CONFIRM in self.request.GET else view(self, **arguments)
        session.pop(CONFIRMATION_KEY, None)
        # A pause, a freeze or an end must not turn away an upload that arrived before the organizer's click.
        pending_uploads.wait_for(self.competition.slug, pending_uploads.received_at(self.request))
        try:
            with transaction.atomic() if is_atomic else nullcontext():
                return view(self, **arguments)
        except (Refusal, SettingsError) as refusal:
            messages.warning(self.request, str(refusal))
            return redirect(address)
        except Unconfirmed as asked:  # redirect, so that Back and Reload work on the page that asks
            posted = [item for item in self.request.POST.items() if item[0] != "csrfmiddlewaretoken"]
            session[CONFIRMATION_KEY] = {"address": address, "posted": posted, **asked.context}
            return redirect(f"{self.request.path}?{CONFIRM}")

    def _confirmation(self) -> HttpResponse:
        asked = self.request.session.get(CONFIRMATION_KEY)
        if asked and asked["address"].partition("?")[0] == self.request.path:
            return self.render("confirm", **asked)
        return redirect(self.request.path)  # it has been answered


def competition_page(route: str, name: str, *, is_atomic: bool = True) -> Callable[[View], View]:
    """Register a view as a page under /admin/desk/SLUG/. The view receives an `AdminVisit`.

    A view with slow work should not be atomic, since a transaction keeps uploads waiting.
    """

    def register(view: View) -> View:
        @wraps(view)
        def respond(request: HttpRequest, slug: str, **arguments: Any) -> Any:
            competition = get_object_or_404(organized_by(request.user), slug=slug)
            if competition.stoppage:
                messages.error(request, f"The competition is stopped. {competition.stoppage}")
                return redirect("admin:podium_competitions_competition_change", competition.pk)
            return AdminVisit(request, competition).serve(view, is_atomic, **arguments)

        pattern = path(f"desk/<slug:slug>/{route}", site.admin_view(respond), name=f"competition-{name}")
        site.competition_pages.append(pattern)
        return view

    return register
