"""Celery beat, with a scheduler that does what is due itself and sends no message.

So it needs neither a free slot nor the broker, and no flood of entries holds up a round or the sweeper.
"""

import logging
from typing import Any

from celery.beat import ScheduleEntry, Scheduler
from django.db import OperationalError, connection

logger = logging.getLogger(__name__)


class Clock(Scheduler):
    """It keeps nothing: what is due lives in the database."""

    producer: Any = None  # the base class would wait for the broker

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        try:
            connection.close_if_unusable_or_obsolete()
            self.app.tasks[str(entry.task)].run()
        except Exception as error:
            is_a_bug = not isinstance(error, OperationalError)
            logger.error("Could not do what is due: %s", error, exc_info=is_a_bug)
