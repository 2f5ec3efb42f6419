"""Stops the garbage collector from repeatedly scanning libraries, which fill most of a process's memory."""

import atexit
import gc
from functools import cache

OBJECTS_BETWEEN_COLLECTIONS = 10_000


@cache
def tune() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Skip the collection at exit, which is a third of a short command's time. So close resources explicitly.
    atexit.register(gc.freeze)
