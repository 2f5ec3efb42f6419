"""The Redis cache, through which all web processes share their rate limits."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import Redis, RedisError


def _fall_back(name: str) -> Callable[..., Any]:
    def method(self: "Cache", *arguments: Any, **options: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *arguments, **options)
        except RedisError:
            return getattr(self.local, name)(*arguments, **options)

    return method


class Cache(RedisCache):
    """While Redis is down, each process falls back to its own memory, so that no request fails."""

    _clients: dict[str, Any] = {}  # shared, because Django makes a cache object for each request

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self._cache = self._clients.setdefault(server, self._cache)
        self.local = LocMemCache(f"podium-{self.key_prefix}", params)

    @property
    def client(self) -> Redis:
        return self._cache.get_client(write=True)

    add, get, set, incr, delete, has_key = map(_fall_back, ("add", "get", "set", "incr", "delete", "has_key"))
