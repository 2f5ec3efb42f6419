"""What every request passes through."""

import errno
import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from competitions.api import errors
from competitions.format import Stopped

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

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


class BodyTooLarge(Exception):
    pass


class BodyLimit:
    """Django spools a whole body to disk before it asks who sent it, so the limit has to come first."""

    def __init__(self, application: Application) -> None:
        self._application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        limit = settings.PODIUM_MAX_REQUEST_MB * 1024 * 1024
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise BodyTooLarge
            return message

        try:
            if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
                raise BodyTooLarge
            await self._application(scope, counting, send)
        except BodyTooLarge:
            text = f"The upload is too large: this server takes {settings.PODIUM_MAX_REQUEST_MB} MiB at most."
            await _refuse(send, 413, errors.body("too_large", text))
        except OSError as error:  # in spooling it
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            await _refuse(send, 503, errors.body("storage_failed", errors.NOT_STORED))


async def _refuse(send: Send, status: int, body: object) -> None:
    await send(
        {"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]}
    )
    await send({"type": "http.response.body", "body": json.dumps(body).encode()})
