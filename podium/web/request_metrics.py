"""Counts and times HTTP requests for /metrics. A server's web processes share the counts through files."""

import os
import time
from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from podium.web.middleware import View
from podium.web.request_body import Message, Receive, Send

ROUTE = "podium.route"  # a key in the ASGI scope; never the path, which has no bound and may hold a secret
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")

_own = CollectorRegistry()
_seconds = Histogram(
    "podium_request_seconds",
    "The time from a request's arrival to the start of its response.",
    ["route", "method", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=_own,
)


async def measured(
    application: Callable[..., Awaitable[Any]], scope: Message, receive: Receive, send: Send
) -> None:
    started, route = (
        time.monotonic(),
        scope.setdefault(ROUTE, ["other"]),
    )  # a list, as the scope may be copied

    async def noting(message: Message) -> None:
        if message["type"] == "http.response.start":
            method = scope["method"] if scope["method"] in METHODS else "other"
            _seconds.labels(route[0], method, f"{message['status'] // 100}xx").observe(
                time.monotonic() - started
            )
        await send(message)

    await application(scope, receive, noting)


def naming_route(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if (match := request.resolver_match) and (route := getattr(request, "scope", {}).get(ROUTE)):
            route[0] = "admin" if match.namespace == "admin" else match.view_name
        return response

    return middleware


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:  # the site was not started by `podium serve`
        return generate_latest(_own)
    return generate_latest(MultiProcessCollector(None))  # type: ignore[no-untyped-call]
