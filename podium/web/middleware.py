"""What every request passes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from competitions.api import errors
from competitions.plugins.plugin_set import Stopped

POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


def content_policy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Pages run only the site's own script files. The admin's theme needs inline ones.

    What a reply holds depends on who asks, and when, so no cache may keep one.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault("Cache-Control", "private, no-store")
        if not request.path.startswith("/admin/"):
            response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def utf8_only(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Django would decode a request with any Python codec that it names, and some of those raise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.encoding = "utf-8"
        return respond(request)

    return middleware


def no_nul(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """PostgreSQL can neither store one nor look for it. Forms and serializers refuse it in a body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse(errors.body("invalid", "The address holds a NUL character."), status=400)
        return respond(request)

    return middleware


class StoppedPage(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Stopped):
            return None
        return render(request, "podium/stopped.html", {"notice": exception.notice}, status=503)
