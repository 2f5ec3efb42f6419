"""How quickly a change of a full board reaches a crowd. Import it once Django is running."""

import asyncio
import gc
import resource
import time
from collections.abc import Iterator

from django.db import transaction
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.cluster import Cluster
from benchmarks.figure import Figure
from competitions.models import Phase
from leaderboards import refreshing

SOCKETS = 2000
UPDATES = 10


def figures(cluster: Cluster) -> Iterator[Figure]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * SOCKETS), most))
    address = f"ws{cluster.address.removeprefix('http')}/ws/competitions/uploads/?format=html"
    return iter(asyncio.run(_measured(address, Phase.objects.get(competition__slug="uploads"))))


async def _measured(address: str, phase: Phase) -> list[Figure]:
    """They ask for the page's HTML, and offer compression, as browsers do."""
    gate, started = asyncio.Semaphore(50), time.perf_counter()

    async def joined() -> ClientConnection:
        async with gate:
            socket = await connect(address, proxy=None, ping_interval=None, open_timeout=60)
            await socket.recv()
            return socket

    sockets = await asyncio.gather(*(joined() for _ in range(SOCKETS)))
    joining, times = time.perf_counter() - started, []
    gc.freeze()  # a collection in this process would hold up all the clients at once
    for _ in range(UPDATES):
        await asyncio.sleep(1.5)
        started = time.perf_counter()
        await asyncio.to_thread(transaction.atomic(refreshing.refresh), phase)
        messages = await asyncio.gather(*(socket.recv(decode=False) for socket in sockets))
        times.append(time.perf_counter() - started)
    await asyncio.gather(*(socket.close() for socket in sockets))
    label = f"an update of {len(messages[0]) // 1000} KB reaching the last of them"
    return [
        Figure(f"{SOCKETS:,} sockets connecting, with their first board", joining, "s"),
        Figure(f"{label}: median", sorted(times)[UPDATES // 2], "s"),
        Figure(f"  slowest of {UPDATES}", max(times), "s", at_most=0.35),
    ]
