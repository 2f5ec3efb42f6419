"""Limits on how often something may be asked for."""

import time
from contextlib import suppress

from django.core.cache import cache

from competitions.refusal import Refusal

MAX_WRONG_TOKENS = 120
MAX_NEW_TOKENS = 10


def spend(key: str, most: int, limit: str) -> None:
    """Count one more in this minute. Past `most`, raises Refusal with the sentence `limit`."""
    minute, second = divmod(int(time.time()), 60)
    key, made = f"podium-rate-{key}-{minute}", 1
    if not cache.add(key, made, timeout=60):
        with suppress(ValueError):  # it has just been dropped
            made = cache.incr(key)
    if made > most:
        raise Refusal("throttled", f"{limit} Try again in {60 - second} s.", 60 - second)


def wrong_token(address: str) -> None:
    """Right ones go on working, since a whole venue may share the address. Raises Refusal."""
    limit = f"This token is not known, and your address has sent {MAX_WRONG_TOKENS} such in a minute."
    spend(f"tokens-{address}", MAX_WRONG_TOKENS, limit)
