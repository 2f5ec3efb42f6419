"""The memory of an embedded server that has one competition, has served its board, and is idle."""

import signal
import time
from collections.abc import Iterator

import httpx
import psutil

from benchmarks import cluster as clusters
from benchmarks import services
from benchmarks.figure import Figure

MAX_RESIDENT_MB = 664


def figures() -> Iterator[Figure]:
    with clusters.running(is_scaled=False) as cluster:
        from competitions.judging.workers import recently_seen

        competition, _ = clusters.bounty("idle", 1)
        [port], log = services.free_ports(1), cluster.folder / "server.log"
        command = [
            clusters.PODIUM,
            "serve",
            "--port",
            port,
            "--workers",
            2,
            "--data",
            cluster.folder / "data",
        ]
        with services.Service(command, log, lambda: recently_seen().exists(), signal.SIGINT) as server:
            board = f"http://{services.HOST}:{port}{competition.get_absolute_url()}"
            httpx.get(board, trust_env=False, timeout=60).raise_for_status()
            time.sleep(5)  # until every periodic task has run
            supervisor = psutil.Process(server.process.pid)
            sizes = [each.memory_full_info() for each in (supervisor, *supervisor.children(recursive=True))]
    resident, proportional = (sum(getattr(each, name) for each in sizes) / 2**20 for name in ("rss", "pss"))
    yield Figure(
        f"resident memory, added up over its {len(sizes)} processes", resident, "MB", at_most=MAX_RESIDENT_MB
    )
    yield Figure("  with each shared page counted once (PSS)", proportional, "MB")
