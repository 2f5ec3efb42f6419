"""The site's middleware."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from competitions.api import errors
from competitions.plugins.plugin_set import Stopped

View = Callable[[HttpRequest], HttpResponse]
PROBES = ("/healthz", "/readyz", "/metrics")
POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


def probes_by_address(get_response: View) -> View:
    """Let a probe name the server by any IP address. A hostile page can rebind only a name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path in PROBES:
            with suppress(ValueError):
                ip_address(split_domain_port(request.META.get("HTTP_HOST", ""))[0].strip("[]"))
                request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def content_policy(get_response: View) -> View:
    """Allow only the site's own script files, except in the admin, whose theme needs inline scripts.

    Also forbid caching, because a response depends on who asks and when.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Cache-Control", "private, no-store")
        if not request.path.startswith("/admin/"):
            response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def utf8_only(get_response: View) -> View:
    """Decode every request as UTF-8. Django would use any codec that a request names, and some raise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.encoding = "utf-8"
        return get_response(request)

    return middleware


def no_nul(get_response: View) -> View:
    """Refuse a NUL in the URL, which PostgreSQL cannot store or query. Forms refuse one in the body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse(errors.body("invalid", "The address holds a NUL character."), status=400)
        return get_response(request)

    return middleware


class StoppedPage(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Stopped):
            return None
        return render(request, "podium/stopped.html", {"notice": exception.notice}, status=503)
