"""Redis as the cache, in which all web processes count towards one rate limit."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import Redis, RedisError


def _or_locally(name: str) -> Callable[..., Any]:
    def method(self: "Cache", *arguments: Any, **options: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *arguments, **options)
        except RedisError:
            return getattr(self.local, name)(*arguments, **options)

    return method


class Cache(RedisCache):
    """While Redis is away each process counts for itself, so that no request fails for that."""

    _clients: dict[str, Any] = {}  # Django makes a cache for each request, which would each connect

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self._cache = self._clients.setdefault(server, self._cache)
        self.local = LocMemCache(f"podium-{self.key_prefix}", params)

    @property
    def client(self) -> Redis:
        return self._cache.get_client(write=True)

    add, get, set, incr, delete, has_key = map(
        _or_locally, ("add", "get", "set", "incr", "delete", "has_key")
    )
