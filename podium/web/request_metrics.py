"""Counts and times HTTP requests for /metrics.

A server's web processes share their counts through small files. Prometheus's own multiprocess mode maps its
files into memory, which kills a process when the disk is full.
"""

import asyncio
import itertools
import json
import math
import os
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from podium.web.middleware import View
from podium.web.request_body import Message, Receive, Send

ROUTE = "podium.route"  # a key in the ASGI scope; never the path, which has no bound and may hold a secret
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")
BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, math.inf)
SHARE_AFTER_SECONDS = 1


class Counts:
    """This process's counts, by "ROUTE METHOD STATUS PART". A part is a bucket's index, or "sum"."""

    def __init__(self) -> None:
        self._own: dict[str, float] = {}
        self._file: Path | None = None
        self._is_shared = True

    def share_in(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._file = folder / f"{os.getpid()}.json"

    def observe(self, labels: str, seconds: float) -> None:
        for part, amount in ((bisect_left(BUCKETS, seconds), 1), ("sum", seconds)):
            self._own[f"{labels} {part}"] = self._own.get(f"{labels} {part}", 0) + amount
        if self._file and self._is_shared:
            self._is_shared = False
            asyncio.get_running_loop().call_later(SHARE_AFTER_SECONDS, self._share, self._file)

    def _share(self, file: Path) -> None:
        self._is_shared = True
        with suppress(OSError):  # /readyz reports a full disk
            (draft := file.with_suffix(".tmp")).write_text(json.dumps(self._own))
            draft.replace(file)

    def metric(self) -> HistogramMetricFamily:
        total = Counter[str](self._own.copy())
        for other in set(self._file.parent.glob("*.json")) - {self._file} if self._file else ():
            total.update(json.loads(other.read_text()))
        meaning = "The time from a request's arrival to the start of its response."
        family = HistogramMetricFamily(
            "podium_request_seconds", meaning, labels=["route", "method", "status"]
        )
        for labels in sorted({key.rpartition(" ")[0] for key in total}):
            below = itertools.accumulate(total[f"{labels} {index}"] for index in range(len(BUCKETS)))
            buckets = list(zip(map(floatToGoString, BUCKETS), below, strict=True))
            family.add_metric(labels.rsplit(" ", 2), buckets, total[f"{labels} sum"])
        return family


counts = Counts()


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
            counts.observe(f"{route[0]} {method} {message['status'] // 100}xx", time.monotonic() - started)
        await send(message)

    await application(scope, receive, noting)


def naming_route(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if (match := request.resolver_match) and (route := getattr(request, "scope", {}).get(ROUTE)):
            route[0] = "admin" if match.namespace == "admin" else match.view_name
        return response

    return middleware
