"""Teams submit while every part of the server is killed in turn. Nothing may be lost, or counted twice.

`python -m benchmarks.chaos` is the short version that the tests run.
"""

import itertools
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from benchmarks import cluster as clusters
from benchmarks.cluster import Cluster
from benchmarks.figure import Figure, report
from benchmarks.mishaps import LEASE_SECONDS, all_for
from benchmarks.services import until
from challenges.contracts.submission_kind import Entry
from challenges.warehouse.challenge import Warehouse
from podium.client import ApiError, Client

if TYPE_CHECKING:
    from competitions.models import Competition

TICKS = 80
AHEAD = 8  # the uploads that may wait for their results
UPLOADERS = 4
PATIENCE_SECONDS = 90  # without any progress


def figures() -> Iterator[Figure]:
    return measure(is_scaled=True, submissions=1000, teams=50, workers=4, rounds=3)


def measure(*, is_scaled: bool, submissions: int, teams: int, workers: int, rounds: int) -> Iterator[Figure]:
    # Every board counts as large, so that it is recomputed in the background.
    variables = {"PODIUM_LEASE_SECONDS": str(LEASE_SECONDS), "PODIUM_SMALL_BOARD_RESULTS": "2"}
    with clusters.running(is_scaled=is_scaled, **variables) as cluster:
        competition, tokens = clusters.bounty("chaos", teams, TICKS, trial=False)
        cluster.serve(webs=2)
        cluster.add_workers(workers)
        event, started = Event(cluster, competition, tokens), time.monotonic()
        mishaps = all_for(cluster) * rounds
        with ThreadPoolExecutor(UPLOADERS + 1) as pool:
            pool.submit(event.watch)
            try:
                uploads = pool.map(event.upload, range(submissions))
                for number, mishap in enumerate(mishaps, 1):
                    kept_back = UPLOADERS * (len(mishaps) + 1 - number)  # or a late mishap could meet no run
                    event.wait_for(number * submissions // (len(mishaps) + 2), submissions - kept_back)
                    event.allowed += UPLOADERS  # so that uploads meet it too
                    mishap(cluster)
                event.wait_for(submissions, submissions)
                acknowledged = dict(uploads)
                yield Figure(
                    f"{submissions:,} submissions, through {len(mishaps)} mishaps",
                    time.monotonic() - started,
                    "s",
                )
                yield from _findings(event, acknowledged, submissions)
            except TimeoutError:
                print(
                    *(each.log[-3000:] for each in (cluster.server, *cluster.workers)),
                    sep="\n",
                    file=sys.stderr,
                )
                raise
            finally:
                event.is_over = True


class Event:
    def __init__(self, cluster: Cluster, competition: "Competition", tokens: list[str]) -> None:
        self.address, self.competition, self._tokens = cluster.address, competition, tokens
        self.finished = self.sent_again = 0
        self.allowed = 0
        self.is_over, self.live = False, dict[str, Any]()

    def upload(self, index: int) -> tuple[int, Entry]:
        """It is sent until it is acknowledged. Entries differ, so that the record moves."""
        source = Warehouse.examples[1].read_text()
        varied = source.replace("HESITATION = 0.2", f"HESITATION = {random.Random(index).random():.6f}")
        entry = Entry("entry.py", varied.encode())
        with closing(Client(self.address, "chaos", self._tokens[index % len(self._tokens)])) as client:
            while not self.is_over:
                if index < self.allowed:
                    try:
                        return client.send(entry, f"entry-{index}")["id"], entry
                    except ApiError as error:
                        if not error.is_retryable:
                            raise
                        self.sent_again += 1
                time.sleep(0.2)
        raise TimeoutError

    def watch(self) -> None:
        """As a page does: it keeps its socket's last board, and connects again when that drops."""
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        address = f"ws{self.address.removeprefix('http')}/ws/competitions/chaos/"
        while not self.is_over:
            with suppress(OSError, WebSocketException), connect(address, proxy=None) as socket:
                while not self.is_over:
                    with suppress(TimeoutError):
                        self.live = json.loads(socket.recv(0.5))["board"]
            time.sleep(0.2)

    def wait_for(self, count: int, max_uploads: int) -> None:
        """Lets uploads through, a few ahead of the results, until that many have finished."""
        while self.finished < count:
            self.allowed = max(self.allowed, min(self.finished + AHEAD, max_uploads))
            self.finished = until(self._progress, PATIENCE_SECONDS)

    def _progress(self) -> int:
        from django.db import connection

        time.sleep(0.2)
        connection.close_if_unusable_or_obsolete()
        finished = self.competition.submissions.exclude(finished_at=None).count()
        return finished if finished > self.finished else 0


def _findings(event: Event, acknowledged: dict[int, Entry], submissions: int) -> Iterator[Figure]:
    from competitions.models import Run
    from leaderboards import recomputing

    competition, phase = event.competition, event.competition.phases.get()
    results = list(competition.results.filter(status="succeeded").prefetch_related("rulings"))
    counts = Counter(result.seats[0]["submission"] for result in results)
    stored = {each.number: each.entry().content for each in competition.submissions.all()}
    yield Figure("uploads that had to be sent again", event.sent_again, "")
    yield Figure("runs that had to be played again", again := Run.objects.filter(tries__gt=1).count(), "")
    yield Figure("mishaps that never met a run", not again, "", at_most=0)
    yield Figure(
        "submissions made twice, or not at all",
        abs(len(stored) - submissions) + submissions - len(acknowledged),
        "",
        at_most=0,
    )
    yield Figure(
        "acknowledged, without exactly one result",
        sum(counts[each] != 1 for each in acknowledged),
        "",
        at_most=0,
    )
    yield Figure(
        "acknowledged, with another file",
        sum(stored[n] != e.content for n, e in acknowledged.items()),
        "",
        at_most=0,
    )

    with closing(Client(event.address, "chaos")) as client:
        until(lambda: not client.read("leaderboard/")["updating"])
        board = client.read("leaderboard/")
    yield Figure("rulings", competition.rulings.count(), "")
    record = max(result.seats[0]["metrics"]["deliveries"] for result in results if not result.is_void)
    points = sum(row["points"] for row in board["tables"]["standings"]["rows"])
    yield Figure(f"points beside T({record} - 0)", abs(points - record * (record + 1) // 2), "", at_most=0)
    with suppress(TimeoutError):
        until(lambda: event.live == board, 15)
    rebuilt, wrong = recomputing.recompute(phase), 0
    for key, table in event.live["tables"].items():
        shown = [(row["submission"], row["score"], row["points"]) for row in table["rows"]]
        due = [(row.submission, row.cells["score"], row.cells["points"]) for row in rebuilt.ranked(key)]
        wrong += sum(one != other for one, other in itertools.zip_longest(shown, due[:50])) + abs(
            table["count"] - len(due)
        )
    yield Figure("rows of the live board that the ledger does not give", wrong, "", at_most=0)


if __name__ == "__main__":
    sys.exit(report(measure(is_scaled=True, submissions=60, teams=6, workers=2, rounds=1)))
