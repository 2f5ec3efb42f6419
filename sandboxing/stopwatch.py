"""Measures a program's own time: how long it would have taken on an idle host."""

from sandboxing.contract import Effort

MAX_SLEEP_PER_LAP_SECONDS = 0.25  # a longer lap means that the observer stalled, and perhaps the program too


class Stopwatch:
    """Own time is CPU time plus time asleep, and never more than the wall time. Waiting for a CPU is free.

    Sleep is sampled: a lap counts as sleep if the program is asleep at its end. Threads that run side by
    side, within the program's CPU limit, count once.
    """

    def __init__(self, cpu_seconds: float = 0) -> None:
        """`cpu_seconds` is the CPU time that the program has already used."""
        self.wall_seconds = 0.0
        self._cpu_seconds = cpu_seconds
        self._counted = 0.0

    @property
    def own_seconds(self) -> float:
        return min(self._counted, self.wall_seconds)

    def lap(self, seconds: float, effort: Effort) -> None:
        """Add `seconds` of wall time. `effort` was sampled at the end of that time."""
        if not effort.is_measured:
            self.charge(seconds)
            return
        self.wall_seconds += seconds
        self._counted += max(0, effort.cpu_seconds - self._cpu_seconds) / effort.parallelism
        self._cpu_seconds = max(self._cpu_seconds, effort.cpu_seconds)
        if not effort.is_busy:
            self._counted += min(seconds, MAX_SLEEP_PER_LAP_SECONDS)

    def charge(self, seconds: float) -> None:
        """Add wall time that is known to be the program's own."""
        self.wall_seconds += seconds
        self._counted += seconds
