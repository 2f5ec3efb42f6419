"""Receives a request's body before Django sees it: limits its size, and records when it arrived."""

import asyncio
import errno
import io
import json
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import AsyncExitStack
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.urls import Resolver404, resolve
from django.utils import timezone
from django.utils.http import parse_header_parameters

from competitions.api import errors
from competitions.submissions import pending_uploads, upload_limits
from competitions.submissions.pending_uploads import RECEIVED_AT, Upload

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

UPLOAD_ROUTES = ("podium-api:submissions", "podium:own-team")
# More would only compete for the competition's lock, and keep this process from reading other uploads.
MAX_UPLOADS_AT_ONCE = 4
MAX_SLUG_LENGTH = 50
FORM_BYTES = 64 * 1024  # what a form may hold beside its file


class BodyTooLarge(Exception):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The upload is too large: the limit is {limit / upload_limits.MIB:.4g} MiB.")


class Receiver:
    """Limits the body's size before Django runs, since Django writes a body to disk before authenticating."""

    def __init__(self, application: Application) -> None:
        self._application = application
        self._upload_semaphore = asyncio.Semaphore(MAX_UPLOADS_AT_ONCE)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if name := _malformed_header(headers):
            await _refuse(send, 400, errors.body("invalid", f"The {name} header cannot be read."))
            return
        size, pending = _SizeLimit(scope), AsyncExitStack()
        received = 0

        async def receive_body() -> Message:
            nonlocal received
            message = await receive()
            if message["type"] == "http.request":
                received += len(message.get("body", b""))
                is_last = not message.get("more_body")
                if is_last:
                    scope[RECEIVED_AT] = timezone.now()
                await size.check(received)
                if is_last and (slug := _uploaded_to(scope, headers)):
                    upload, uploads = Upload.new(slug, scope[RECEIVED_AT]), pending_uploads.upload_list()
                    await asyncio.to_thread(uploads.add, upload)
                    pending.push_async_callback(asyncio.to_thread, uploads.remove, upload)
                    await pending.enter_async_context(self._upload_semaphore)
            return message

        async def send_reply(message: Message) -> None:
            await pending.aclose()  # a client that reads slowly must not hold the semaphore
            await send(message)

        try:
            async with pending:
                await size.check(int(headers.get("content-length", 0)))
                await self._application(scope, receive_body, send_reply)
        except BodyTooLarge as error:
            await _refuse(send, 413, errors.body("too_large", str(error)))
        except OSError as error:  # in writing it to disk
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            await _refuse(send, 503, errors.body("storage_failed", errors.NOT_STORED))


class _SizeLimit:
    """Enforces the server's size limit. Looks up the sender's competitions' limits only for a larger body."""

    def __init__(self, scope: Message) -> None:
        self._scope = scope
        self._largest_entry: int | None = None

    async def check(self, size: int) -> None:
        if size <= (default := settings.PODIUM_MAX_REQUEST_MB * upload_limits.MIB):
            return
        if self._largest_entry is None:
            request = ASGIRequest(self._scope, io.BytesIO())
            self._largest_entry = await database_sync_to_async(upload_limits.for_sender)(request)
        if not self._largest_entry or size > self._largest_entry + FORM_BYTES:
            raise BodyTooLarge(self._largest_entry or default)


def _uploaded_to(scope: Message, headers: dict[str, str]) -> str | None:
    """Return the competition's slug if the request may hold an entry."""
    if scope["method"] != "POST" or not headers.get("content-type", "").lower().startswith("multipart/"):
        return None
    try:
        match = resolve(scope["path"])
    except Resolver404:
        return None
    return match.kwargs["slug"][:MAX_SLUG_LENGTH] if match.view_name in UPLOAD_ROUTES else None


def _malformed_header(headers: dict[str, str]) -> str | None:
    """Return the name of a header whose parameters would make Django's parser raise, if there is one."""
    for name in ("content-type", "accept"):
        if "*" not in (value := headers.get(name, "")).partition(";")[2]:  # only `name*=` takes a charset
            continue
        try:
            for part in (value, *value.split(",")):
                parse_header_parameters(part)
        except ValueError:
            return name.title()
    return None


async def _refuse(send: Send, status: int, body: object) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(body).encode()})
