"""What every request passes through."""

import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from competitions.api import errors

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


def content_policy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Pages run only the site's own script files. The admin's theme needs inline ones."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if not request.path.startswith("/admin/"):
            response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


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
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send(
                {"type": "http.response.body", "body": json.dumps(errors.body("too_large", text)).encode()}
            )
