"""One process of a server: `python -m podium.server.process web SOCKET | worker SLOTS | clock`."""

import gc
import itertools
import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager

from podium import data
from sandboxing.contract import SandboxFailure

REAP_EVERY_REPORTS = 12

logger = logging.getLogger("podium.server")


def web(descriptor: str) -> None:
    import uvicorn

    from podium.server.sockets import Sockets

    config = uvicorn.Config(
        "podium.asgi:application",
        lifespan="on",
        log_config=None,
        ws=Sockets,
        ws_max_size=4096,  # clients have nothing to say
        timeout_keep_alive=75,  # agents think between their calls
        timeout_graceful_shutdown=2,
    )
    config.load()
    gc.freeze()  # or each full collection would walk all the libraries, and stall every request meanwhile
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker(slots: str) -> None:
    from celery.exceptions import SecurityWarning
    from django.db import connection

    from competitions import tasks
    from competitions.services import workers
    from podium.celery import app

    try:
        tasks.warm_up(int(slots))
    except SandboxFailure as failure:
        logger.error("This worker takes no work, so entries wait in the queue. %s", failure)
        sys.exit(os.EX_CONFIG)
    connection.close()
    gc.freeze()  # or each full collection would walk all the libraries, in the middle of a run

    # Apart from the slots, which may all be busy for long. No slot is forked while this has a connection.
    pulse = threading.Lock()
    os.register_at_fork(before=pulse.acquire, after_in_parent=pulse.release, after_in_child=pulse.release)

    def show_life() -> None:
        for beat in itertools.count(1):
            time.sleep(workers.REPORT_EVERY_SECONDS)
            with pulse, _logged("report"), closing(connection):
                workers.report()
            if not beat % REAP_EVERY_REPORTS:
                with pulse, _logged("remove what dead workers left"):
                    tasks.sandbox().reap()

    threading.Thread(target=show_life, daemon=True).start()
    warnings.simplefilter("ignore", SecurityWarning)  # a worker may be root; its sandboxes never are
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    try:
        app.start(["--quiet", "worker", f"--concurrency={slots}", *quiet])
    finally:
        with pulse, _logged("take leave"):
            workers.leave()


def clock() -> None:
    from podium.celery import app

    app.start(["--quiet", "beat"])


@contextmanager
def _logged(what: str) -> Iterator[None]:
    from django.db import OperationalError

    try:
        yield
    except Exception as error:
        logger.error("Could not %s: %s", what, error, exc_info=not isinstance(error, OperationalError))


def end_with_supervisor() -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_supervisor, daemon=True).start()
    os.environ["PODIUM_ROLE"] = sys.argv[1]
    data.start_django()
    match sys.argv[1:]:
        case ["web", descriptor]:
            web(descriptor)
        case ["worker", slots]:
            worker(slots)
        case ["clock"]:
            clock()
