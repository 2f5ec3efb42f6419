"""One process of a server: `python -m podium.server.process web SOCKET | worker SLOTS | beat`."""

import logging
import os
import signal
import socket
import sys
import threading
import warnings

from podium import data
from sandboxing.contract import SandboxFailure


def web(descriptor: str) -> None:
    import uvicorn

    config = uvicorn.Config(
        "podium.asgi:application",
        lifespan="off",
        log_config=None,
        ws_max_size=4096,  # clients have nothing to say
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker(slots: str) -> None:
    from celery.exceptions import SecurityWarning

    from competitions import tasks
    from podium.celery import app

    try:
        tasks.warm_up()
    except SandboxFailure as failure:
        logging.getLogger(__name__).error(
            "This worker takes no work, so entries wait in the queue. %s", failure
        )
        sys.exit(os.EX_CONFIG)
    warnings.simplefilter("ignore", SecurityWarning)  # a worker may be root; its sandboxes never are
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    app.start(["--quiet", "worker", f"--concurrency={slots}", *quiet])


def beat() -> None:
    from podium.celery import app

    app.start(["--quiet", "beat"])


def end_with_supervisor() -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_supervisor, daemon=True).start()
    data.start_django()
    match sys.argv[1:]:
        case ["web", descriptor]:
            web(descriptor)
        case ["worker", slots]:
            worker(slots)
        case ["beat"]:
            beat()
