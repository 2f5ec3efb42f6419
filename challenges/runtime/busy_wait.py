"""Waits for a quick reply without sleeping. Waking an idle CPU can take longer than the reply itself."""

import math
import time
from collections.abc import Callable

MAX_SECONDS = 0.0002
MAX_SKIPS = 256


class BusyWait:
    """Each wait that gets no reply doubles the number of waits that are skipped afterwards.

    So it costs almost nothing if the entry is slow, or if the host has no CPU to spare.
    """

    def __init__(self) -> None:
        self._skips, self._skips_left = 1, 0
        self.seconds = 0.0  # spent waiting

    def reply(self, listen: Callable[[float], bytes | str | None], max_seconds: float) -> bytes | str | None:
        """`listen` takes the seconds to wait, and returns the reply or None."""
        if self._skips_left:
            self._skips_left -= 1
            return None
        started, seconds = time.monotonic(), min(max_seconds, MAX_SECONDS)
        while (reply := listen(-math.inf)) is None and time.monotonic() < started + seconds:
            pass
        self.seconds += min(time.monotonic() - started, MAX_SECONDS)
        if reply is None:
            self._skips_left, self._skips = self._skips, min(2 * self._skips, MAX_SKIPS)
        else:
            self._skips = 1
        return reply
