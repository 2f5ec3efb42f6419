"""The scaled mode under load, with all its parts and its clients on this one machine."""

import itertools
import random
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from benchmarks import cluster as clusters
from benchmarks import large
from benchmarks.cluster import Cluster, children
from benchmarks.figure import Figure, interleaved, p95
from benchmarks.services import until
from benchmarks.warehouse import IDLE, bare_loop
from challenges.contracts.submission_kind import Entry
from podium.client import Client

UPLOADS = 60
WARM_UP = 30
UPLOADS_PER_ROUND = 20
PAUSE_SECONDS = (0.25, 1.25)  # so that the loop runs on a quiet host, and uploads meet the clock at random
HEAVY_ENTRIES = 8
HEAVY = b"""
_layout = create_layout
def create_layout():
    sum(number * number for number in range(20_000_000))
    return _layout()
"""


def figures() -> Iterator[Figure]:
    with clusters.running(is_scaled=True) as cluster:
        from benchmarks import load_sockets

        cluster.serve(webs=2)
        cluster.add_workers(1)
        alone = _seconds_for_heavy_entries(cluster, "one")
        cluster.add_workers(1)
        paired = _seconds_for_heavy_entries(cluster, "two")
        yield Figure(f"{HEAVY_ENTRIES} CPU-bound entries on one worker", alone, "s")
        yield Figure(
            f"  on two, which is {alone / paired:.2f} times the throughput", paired, "s", at_most=alone / 1.5
        )
        yield from _uploads(cluster)
        yield from load_sockets.figures(cluster)
        yield from large.figures_on(cluster)


def _seconds_for_heavy_entries(cluster: Cluster, slug: str) -> float:
    competition, tokens = clusters.bounty(slug, HEAVY_ENTRIES, trial=False)
    entry, started = Entry("heavy.py", IDLE.read_bytes() + HEAVY), time.perf_counter()
    for token in tokens:
        with closing(Client(cluster.address, slug, token)) as client:
            client.send(entry)
    until(lambda: competition.results.filter(status="succeeded").count() == HEAVY_ENTRIES, 600)
    return time.perf_counter() - started


def _uploads(cluster: Cluster) -> Iterator[Figure]:
    """Each is screened, has its trial, and is scored on three seeds. Every file is new to the store."""
    _, tokens = clusters.bounty("uploads", 50)
    clients = [Client(cluster.address, "uploads", token) for token in tokens]
    boards, times, sizes, loops = clients[0].boards(), [], [], []
    pauses = random.Random(0)
    next(boards)
    for number, client in zip(range(1, 2 * UPLOADS + WARM_UP + 1), itertools.cycle(clients), strict=False):
        started = time.perf_counter()
        client.send(Entry("idle.py", IDLE.read_bytes() + b"# %d" % number))
        next(board for board in boards if board["tables"]["results"]["count"] == number)
        times.append(time.perf_counter() - started)
        time.sleep(pauses.uniform(*PAUSE_SECONDS) if number >= WARM_UP else 0)
        loops += interleaved(1, bare_loop)[0]
        if number % UPLOADS == WARM_UP:
            sizes.append(_megabytes(cluster))
    rounds = [
        slice(start, start + UPLOADS_PER_ROUND) for start in range(WARM_UP, len(times), UPLOADS_PER_ROUND)
    ]
    ratios = [p95(times[each]) / median(loops[each]) for each in rounds]
    times, loops = times[WARM_UP:], loops[WARM_UP:]
    yield Figure("idle.py, from upload to a watching client: median", median(times), "s")
    yield Figure("  95th percentile", p95(times), "s")
    yield Figure("  over the warehouse's bare loop", p95(times) / median(loops), "x")
    yield Figure(f"  the same ratio, as the median of {len(rounds)} rounds", median(ratios), "x", at_most=4)
    yield Figure(f"memory of all its processes, after {WARM_UP} uploads", sizes[0], "MB")
    yield Figure(f"  after {WARM_UP + UPLOADS}", sizes[1], "MB")
    yield Figure(f"  after {WARM_UP + 2 * UPLOADS}", sizes[2], "MB", at_most=1.05 * sizes[0])


def _megabytes(cluster: Cluster) -> float:
    workers = [main for each in cluster.workers for main in children(each, "worker")]
    slots = [slot for main in workers for slot in main.children()]
    processes = [*children(cluster.server, "web"), *children(cluster.server, "clock"), *workers, *slots]
    return float(sum(each.memory_info().rss for each in processes)) / 2**20
