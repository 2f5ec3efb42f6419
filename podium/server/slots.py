"""A worker's slots. Each is a forked process that runs a Celery worker of its own, one run at a time.

Celery's prefork pool is not used. Its children share a lock, so killing one can stop all the others for good.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from multiprocessing.connection import wait

from celery import signals
from celery.apps.worker import Worker
from celery.exceptions import SecurityWarning
from celery.worker import state

from competitions import tasks
from podium.celery import app

RESTART_INTERVAL_SECONDS = 1

logger = logging.getLogger(__name__)


class Slot:
    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        """Fork the slot. The caller must have no open database connection, which the child would share."""
        self.started_at = time.monotonic()
        self.process = multiprocessing.get_context("fork").Process(target=_consume)
        self.process.start()


class Slots:
    """After SIGTERM, each slot finishes its run and exits, and none is restarted."""

    def __init__(self, count: int) -> None:
        self._is_stopping = False
        self._slots = [Slot() for _ in range(count)]
        signal.signal(signal.SIGTERM, self._stop)

    @property
    def have_stopped(self) -> bool:
        return not self._slots

    def watch(self, seconds: float) -> Iterator[int]:
        """Wait for `seconds`, or until a slot ends. Yield each dead slot's pid before restarting the slot."""
        wait([slot.process.sentinel for slot in self._slots], seconds)
        for slot in list(self._slots):
            if slot.process.is_alive():
                if self._is_stopping:
                    slot.process.terminate()  # again: a slot that was just forked may have missed the signal
                continue
            assert slot.process.pid
            yield slot.process.pid
            if self._is_stopping:
                self._slots.remove(slot)
            else:
                logger.warning("A slot ended with code %s. Starting it again.", slot.process.exitcode)
                time.sleep(max(0, slot.started_at + RESTART_INTERVAL_SECONDS - time.monotonic()))
                slot.start()

    def _stop(self, *_: object) -> None:
        self._is_stopping = True
        for slot in self._slots:
            slot.process.terminate()


def _consume() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_worker, daemon=True).start()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import the whole site in each slot
    warnings.simplefilter("ignore", SecurityWarning)  # a worker may be root; its sandboxes never are
    signals.worker_shutting_down.connect(_exit_when_idle)
    unused = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat"], True)
    Worker(app=app, pool="solo", concurrency=1, quiet=True, **unused).start()  # type: ignore[arg-type]


def _end_with_worker() -> None:
    """If the worker and the supervisor are killed together, nothing else would stop this slot."""
    worker = multiprocessing.parent_process()
    assert worker
    worker.join()
    os.kill(os.getpid(), signal.SIGKILL)


def _exit_when_idle(**_: object) -> None:
    """Celery's own shutdown reads the queue once more, and could start another run."""
    signals.task_postrun.connect(_exit)
    if not state.active_requests:
        _exit()


def _exit(**_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the worker repeats it, which would call this again
    try:
        tasks.with_spares(tasks.sandbox()).close()
    finally:
        os._exit(0)
