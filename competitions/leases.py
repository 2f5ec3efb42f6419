"""Keeps a lease alive while its holder works. If the holder dies, the lease ends and others take over."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The work was cancelled or given to another process, so this process must discard it."""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.PODIUM_LEASE_SECONDS)


@contextmanager
def renewing(renew: Callable[[], object], on_loss: Callable[[], object] = tuple) -> Iterator[None]:
    """Call `renew` regularly in a thread, until the block ends or `renew` returns a false value."""
    done = threading.Event()

    def keep_renewing() -> None:
        while not done.wait(settings.PODIUM_LEASE_SECONDS / 4):
            try:
                if not renew():
                    on_loss()
                    return
            except DatabaseError:
                logger.exception("Could not renew a lease.")
            finally:
                connection.close()

    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
