"""Tool calls over MCP, against a real server on this machine, which also runs the bots."""

import http.client
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.figure import Figure
from podium import data

BOTS = 100
SECONDS = 30
BUDGET = 150
LONG_ATTEMPTS = 20


class Bot:
    """Plain JSON-RPC, which costs the shared machine less than the official client would."""

    def __init__(self, address: str, token: str) -> None:
        self._connection = http.client.HTTPConnection(address.removeprefix("http://"))
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-06-18",
        }

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        body = json.dumps(message | {"params": {"name": tool, "arguments": arguments}})
        self._connection.request("POST", "/mcp", body.encode(), self._headers)
        result = json.load(self._connection.getresponse())["result"]
        if result["isError"]:
            raise RuntimeError(result)
        return dict(result["structuredContent"])

    def join(self, round_id: str) -> None:
        self.attempt = self.call("ck_join", round_id=round_id)["attempt_token"]

    def timed_call(self) -> float:
        started = time.perf_counter()
        self.call("list_items", attempt_token=self.attempt, app="mail")
        return time.perf_counter() - started


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        data.prepare(Path(folder))
        from podium.server.supervisor import running

        tokens = _open_season()
        with running("127.0.0.1", 0, workers=2) as server:
            server.supervise(8)  # the worker is still warming up
            bots = [Bot(server.address, token) for token in tokens]
            with ThreadPoolExecutor(BOTS) as pool:
                started = time.perf_counter()
                list(pool.map(lambda bot: bot.join("s0-1-1-inbox"), bots))
                yield Figure(f"{BOTS} bots joining at once", time.perf_counter() - started, "s")
                times = sorted(each for own in pool.map(_steadily, bots) for each in own)
            yield Figure(
                f"a call, with {BOTS} bots calling once a second: median",
                1000 * statistics.median(times),
                "ms",
            )
            yield Figure("  95th percentile", 1000 * times[int(0.95 * len(times))], "ms", at_most=100)
            yield Figure("  slowest", 1000 * times[-1], "ms")
            first, last = _first_and_last(bots[:LONG_ATTEMPTS])
        yield Figure("the first call of an attempt, on an idle server", 1000 * first, "ms")
        yield Figure(f"  call {BUDGET}", 1000 * last, "ms", at_most=2000 * first)
        yield _rebuilding()


def _open_season() -> list[str]:
    from django.utils import timezone

    from competitions.setup.competition_file import Definition
    from competitions.setup.definitions import create_competition
    from competitions.teams import registration

    definition = Definition.load("season")
    definition.schedule.settings["lead_hours"] = 0
    competition = create_competition(definition)
    tokens = [registration.create_team(competition, f"Bot {number}")[1] for number in range(BOTS)]
    competition.teams.update(created_at=timezone.now().replace(year=2001))
    return tokens


def _steadily(bot: Bot) -> list[float]:
    """Each call is timed from the moment that it was due, so that a stall cannot hide the calls behind it."""
    start, times = time.perf_counter() + random.random(), []
    for second in range(SECONDS):
        time.sleep(max(0, start + second - time.perf_counter()))
        bot.timed_call()
        times.append(time.perf_counter() - start - second)
    return times


def _first_and_last(bots: list[Bot]) -> tuple[float, float]:
    attempts = []
    for bot in bots:
        bot.join("practice-inbox")
        attempts.append([bot.timed_call() for _ in range(BUDGET)])
    return statistics.median(each[0] for each in attempts), statistics.median(each[-1] for each in attempts)


def _rebuilding() -> Figure:
    from formats.season.models import Attempt
    from formats.season.services import calls

    times = []
    for attempt in Attempt.objects.filter(spent=BUDGET):
        started = time.perf_counter()
        calls.rebuild_session(attempt)
        times.append(time.perf_counter() - started)
    return Figure(
        f"rebuilding {BUDGET} calls, once, as after a restart", 1000 * statistics.median(times), "ms"
    )
