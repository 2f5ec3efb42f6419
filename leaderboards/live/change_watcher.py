"""Carries changes, which any process commits to the database, to this process's sockets."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import Context
from typing import Generic, TypeVar

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError

from competitions import notifications

T = TypeVar("T")
Key = tuple[int, str]
"""A record's primary key, and the form in which it is wanted."""

POLL_INTERVAL_SECONDS = 0.1  # at most, so that changes which come close together are sent as one
FALLBACK_POLL_SECONDS = 1
SHARED_SECONDS = 1

logger = logging.getLogger(__name__)


class ChangeWatcher(Generic[T]):
    """Watches a number for each key, while anyone listens to that key."""

    def __init__(
        self, numbers: Callable[[list[int]], Iterable[tuple[int, int]]], update: Callable[[Key], T]
    ) -> None:
        """`update` makes what is passed on for a key whose number has changed, once for all its listeners."""
        self._numbers, self._update = numbers, update
        self._listeners: dict[Key, set[Callable[[T], None]]] = {}
        self._sent: dict[Key, int] = {}
        self._last: dict[Key, tuple[float, T]] = {}
        self._task: asyncio.Task[None] | None = None

    def join(self, key: Key, listener: Callable[[T], None]) -> None:
        self._listeners.setdefault(key, set()).add(listener)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run(), context=Context())

    def leave(self, key: Key, listener: Callable[[T], None]) -> None:
        self._listeners[key].discard(listener)
        if not self._listeners[key]:
            del self._listeners[key]
            self._last.pop(key, None)

    def present(self, key: Key) -> T:
        """For one who has just joined. A crowd that joins at once shares it."""
        made_at, update = self._last.get(key, (-math.inf, None))
        return self._made(key) if update is None or time.monotonic() > made_at + SHARED_SECONDS else update

    def _made(self, key: Key) -> T:
        self._last[key] = time.monotonic(), (update := self._update(key))
        return update

    async def _run(self) -> None:
        notified = asyncio.Event()
        hearing = asyncio.create_task(_hear(notified))
        try:
            while self._listeners:
                notified.clear()
                try:
                    for key, update in await database_sync_to_async(self._changes)(list(self._listeners)):
                        for listener in self._listeners.get(key, ()):
                            listener(update)
                except DatabaseError as error:
                    logger.error("Could not look for changes: %s", error)
                    await asyncio.sleep(1)
                await asyncio.sleep(POLL_INTERVAL_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(notified.wait(), 0 if hearing.done() else FALLBACK_POLL_SECONDS)
        finally:
            hearing.cancel()

    def _changes(self, keys: list[Key]) -> list[tuple[Key, T]]:
        numbers = dict(self._numbers([pk for pk, _ in keys]))
        changed = {
            key: numbers[key[0]] for key in keys if numbers.get(key[0], -1) not in (-1, self._sent.get(key))
        }
        updates = []
        for key in changed:
            try:
                updates.append((key, self._made(key)))
            except DatabaseError:
                raise
            except Exception:  # one competition's plugin must not hold up the others' updates
                logger.exception("Could not make the update of %s.", key)
        self._sent |= changed
        return updates


async def _hear(notified: asyncio.Event) -> None:
    """It ends at once if there is no channel layer. It keeps joining the group, since Redis may forget it."""
    if (layer := get_channel_layer()) is None:
        return
    channel = await layer.new_channel()

    async def keep_joining() -> None:
        while True:
            with suppress(Exception):
                await layer.group_add(notifications.GROUP, channel)
            await asyncio.sleep(2)

    joining = asyncio.create_task(keep_joining())
    try:
        while True:
            try:
                await layer.receive(channel)
                notified.set()
            except Exception:  # Redis is away, and the tail looks by itself meanwhile
                await asyncio.sleep(1)
    finally:
        joining.cancel()
