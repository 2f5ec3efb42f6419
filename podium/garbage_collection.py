"""Keeps the cycle collector from walking the libraries, which are most of a process and never garbage."""

import atexit
import gc
from functools import cache

OBJECTS_BETWEEN_COLLECTIONS = 10_000


@cache
def tune() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # The last collection would be a third of a short command's time. So close what must be closed yourself.
    atexit.register(gc.freeze)
