"""One process of a server: `python -m podium.server.process web SOCKET | worker SLOTS | clock`.

The clock starts the roles `boards` and `jobs` when they have work.
"""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from podium import data
from sandboxing.contract import SandboxFailure

REAP_INTERVAL_SECONDS = 60

logger = logging.getLogger("podium.server")


def command(role: str, *arguments: object) -> list[str]:
    return [sys.executable, "-P", "-m", "podium.server.process", role, *map(str, arguments)]


def web(descriptor: str) -> None:
    import uvicorn

    from podium.server.sockets import Sockets
    from podium.web import request_metrics

    with suppress(OSError):  # a full disk must not keep the site from starting
        request_metrics.counts.share_in(
            Path(os.environ["TMPDIR"], "request-counts")
        )  # the supervisor's folder
    config = uvicorn.Config(
        "podium.asgi:application",
        lifespan="on",
        log_config=None,
        ws=Sockets,
        ws_max_size=4096,  # clients only listen
        timeout_keep_alive=75,  # agents think between their calls
        timeout_graceful_shutdown=2,
    )
    config.load()
    gc.freeze()  # otherwise each full collection scans all the libraries, and stalls every request
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker(count: str) -> None:
    from django.db import connection

    from competitions import tasks
    from competitions.judging import workers
    from podium.server.slots import Slots

    try:
        tasks.warm_up(int(count))
    except SandboxFailure as failure:
        logger.error("This worker takes no work, so entries wait in the queue. %s", failure)
        sys.exit(os.EX_CONFIG)
    connection.close()
    gc.freeze()  # otherwise each full collection scans all the libraries, in the middle of a run

    slots = Slots(int(count))
    reported_at = reaped_at = time.monotonic()
    while not slots.have_stopped:
        for pid in slots.watch(seconds=1):
            with _log_errors("release a dead slot's run"), closing(connection):
                workers.release_slot(pid)
        if (now := time.monotonic()) >= reported_at + workers.REPORT_INTERVAL_SECONDS:
            reported_at = now
            with _log_errors("report"), closing(connection):
                workers.report()
        if now >= reaped_at + REAP_INTERVAL_SECONDS:
            reaped_at = now
            with _log_errors("remove what dead workers left"):
                tasks.sandbox().reap()
    with _log_errors("remove this worker from the list"):
        workers.remove(os.getpid())


def clock() -> None:
    from podium.celery import app

    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import the whole site
    app.start(["--quiet", "beat"])


def boards() -> None:
    from leaderboards import rebuilding

    rebuilding.tune_connection()
    rebuilding.rebuild_due()


def jobs() -> None:
    from competitions import jobs

    jobs.run_due()


@contextmanager
def _log_errors(what: str) -> Iterator[None]:
    from django.db import OperationalError

    try:
        yield
    except Exception as error:
        logger.error("Could not %s: %s", what, error, exc_info=not isinstance(error, OperationalError))


def end_with_supervisor() -> None:
    """Kill this process group when stdin closes. The supervisor holds the other end until it dies."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_supervisor, daemon=True).start()
    os.environ["PODIUM_ROLE"] = sys.argv[1]
    data.start_django()
    roles: dict[str, Callable[..., None]] = {
        each.__name__: each for each in (web, worker, clock, boards, jobs)
    }
    roles[sys.argv[1]](*sys.argv[2:])
