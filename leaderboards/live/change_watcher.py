"""Passes changes that any process commits to the database on to this process's sockets."""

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

from competitions import change_signal

T = TypeVar("T")
ReadVersions = Callable[[list[int]], Iterable[tuple[int, object]]]  # primary keys to (key, version) pairs
Key = tuple[int, str]
"""An object's primary key, and the format that the listener wants."""

POLL_INTERVAL_SECONDS = 0.1  # the shortest pause, so that changes close together are sent as one
FALLBACK_POLL_SECONDS = 1
CACHE_SECONDS = 1

logger = logging.getLogger(__name__)


class ChangeWatcher(Generic[T]):
    """Watches a version for each key that has listeners. A version is any value that can be compared."""

    def __init__(self, read_versions: ReadVersions, make_update: Callable[[Key], T]) -> None:
        """`make_update` builds the update for a key whose version changed, once for all its listeners."""
        self._read_versions, self._make_update = read_versions, make_update
        self._listeners: dict[Key, set[Callable[[T], None]]] = {}
        self._sent: dict[Key, object] = {}
        self._cache: dict[Key, tuple[float, T]] = {}
        self._task: asyncio.Task[None] | None = None

    def join(self, key: Key, listener: Callable[[T], None]) -> None:
        self._listeners.setdefault(key, set()).add(listener)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run(), context=Context())

    def leave(self, key: Key, listener: Callable[[T], None]) -> None:
        self._listeners[key].discard(listener)
        if not self._listeners[key]:
            del self._listeners[key]
            self._cache.pop(key, None)
            self._sent.pop(key, None)

    def current_state(self, key: Key) -> T:
        """Return the current state for a new listener. Listeners that join together share one copy."""
        made_at, update = self._cache.get(key, (-math.inf, None))
        return self._build(key) if update is None or time.monotonic() > made_at + CACHE_SECONDS else update

    def _build(self, key: Key) -> T:
        self._cache[key] = time.monotonic(), (update := self._make_update(key))
        return update

    async def _run(self) -> None:
        notified = asyncio.Event()
        listening = asyncio.create_task(_listen(notified))
        try:
            while self._listeners:
                is_poll = not (notified.is_set() or listening.done())
                notified.clear()
                try:
                    for key, update in await database_sync_to_async(self._changes)(list(self._listeners)):
                        for listener in self._listeners.get(key, ()):
                            listener(update)
                except DatabaseError as error:
                    logger.error("Could not look for changes: %s", error)
                    await asyncio.sleep(1)
                if not is_poll:  # a fallback poll is rare, and must not delay the next notification
                    await asyncio.sleep(POLL_INTERVAL_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(notified.wait(), 0 if listening.done() else FALLBACK_POLL_SECONDS)
        finally:
            listening.cancel()

    def _changes(self, keys: list[Key]) -> list[tuple[Key, T]]:
        versions = dict(self._read_versions([pk for pk, _ in keys]))
        current = {key: versions[key[0]] for key in keys if key[0] in versions}
        changed = {key: version for key, version in current.items() if version != self._sent.get(key)}
        updates = []
        for key in changed:
            try:
                updates.append((key, self._build(key)))
            except DatabaseError:
                raise
            except Exception:  # one competition's plugin must not hold up the others' updates
                logger.exception("Could not make the update of %s.", key)
        self._sent |= changed
        return updates


async def _listen(notified: asyncio.Event) -> None:
    """Set `notified` on each notification, or return at once if there is no channel layer."""
    if (layer := get_channel_layer()) is None:
        return
    channel = await layer.new_channel()

    async def keep_joining() -> None:  # Redis may forget the group's members
        while True:
            with suppress(Exception):
                await layer.group_add(change_signal.GROUP, channel)
            await asyncio.sleep(2)

    joining = asyncio.create_task(keep_joining())
    try:
        while True:
            try:
                await layer.receive(channel)
                notified.set()
            except Exception:  # Redis is down; the watcher polls in the meantime
                await asyncio.sleep(1)
    finally:
        joining.cancel()
