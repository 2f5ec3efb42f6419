"""Rate limits, counted per minute."""

import time
from contextlib import suppress

from django.core.cache import cache

from competitions.refusal import Refusal

MAX_WRONG_TOKENS = 120
MAX_NEW_TOKENS = 10


def spend(key: str, maximum: int, limit: str) -> None:
    """Count one request in this minute. Past `maximum`, raise Refusal with the sentence `limit`."""
    minute, second = divmod(int(time.time()), 60)
    key, count = f"podium-rate-{key}-{minute}", 1
    if not cache.add(key, count, timeout=60):
        with suppress(ValueError):  # the key has just expired
            count = cache.incr(key)
    if count > maximum:
        raise Refusal("throttled", f"{limit} Try again in {60 - second} s.", 60 - second)


def wrong_token(address: str) -> None:
    """Rate-limit unknown tokens from an address. Valid ones keep working, as a venue may share an address."""
    limit = f"This token is not known, and your address has sent {MAX_WRONG_TOKENS} unknown ones in a minute."
    spend(f"tokens-{address}", MAX_WRONG_TOKENS, limit)
