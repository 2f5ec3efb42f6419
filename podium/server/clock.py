"""A Celery beat scheduler that runs periodic tasks itself, without sending messages.

It needs neither a free slot nor the broker, so a flood of entries cannot delay a round or the sweeper.
"""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from celery.beat import ScheduleEntry, Scheduler
from django.db import OperationalError, connection

from competitions.tasks import periodic_tasks
from podium.server import background

logger = logging.getLogger(__name__)


class Clock(Scheduler):
    """Each task has a thread of its own, so that a slow or failing task does not delay the others.

    It keeps no schedule on disk: what is due lives in the database.
    """

    producer: Any = None  # the base class would wait for the broker

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._last_calls: dict[str, Future[None]] = {}
        tasks = (periodic_tasks() | background.periodic_tasks()).items()
        self._tasks = {f"{task.__module__}.{task.__qualname__}": (task, seconds) for task, seconds in tasks}
        super().__init__(*arguments, **options)

    def setup_schedule(self) -> None:
        for name, (_, seconds) in self._tasks.items():
            self.add(name=name, task=name, schedule=seconds)

    def adjust(self, n: Any, drift: float = 0) -> Any:
        """Sleep until a task is due. The base class wakes 10 ms early, and then spins."""
        return n

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        task = str(entry.task)
        if task not in self._threads:
            self._threads[task] = ThreadPoolExecutor(1, thread_name_prefix=task)
        elif not self._last_calls[task].done():
            return
        self._last_calls[task] = self._threads[task].submit(self._run, task)

    def _run(self, task: str) -> None:
        try:
            connection.close_if_unusable_or_obsolete()
            self._tasks[task][0]()
        except Exception as error:
            is_a_bug = not isinstance(error, OperationalError)
            logger.error("The task %s failed: %s", task, error, exc_info=is_a_bug)
