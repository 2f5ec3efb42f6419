"""The list of pending uploads, kept in Redis so that all machines see it."""

from contextlib import suppress
from typing import cast

from django.core.cache import caches
from redis import Redis, RedisError

from competitions.submissions.pending_uploads import Upload
from podium.scaled.cache import Cache

KEY = "podium-pending-uploads"


class RedisList:
    """While Redis is down, uploads are still accepted, but nothing waits for them."""

    @property
    def _redis(self) -> Redis:
        return cast(Cache, caches["default"]).client

    def add(self, upload: Upload) -> None:
        with suppress(RedisError):
            self._redis.sadd(KEY, str(upload))

    def remove(self, upload: Upload) -> None:
        with suppress(RedisError):
            self._redis.srem(KEY, str(upload))

    def all(self) -> list[Upload]:
        with suppress(RedisError):
            return [Upload.parse(each.decode()) for each in cast(set[bytes], self._redis.smembers(KEY))]
        return []
