"""Tracks a seat's time budget, so that a busy host costs the entry nothing."""

import math
import time

from challenges.contracts.faults import EntryTimedOut
from challenges.contracts.requests import Ask
from challenges.contracts.submission_kind import Player
from challenges.runtime.busy_wait import BusyWait
from sandboxing.contract import Effort, HostOverloaded, max_wall_seconds
from sandboxing.stopwatch import Stopwatch

SAMPLES_PER_BUDGET = 1000
MIN_SAMPLE_INTERVAL_SECONDS = 0.004
MAX_SAMPLE_INTERVAL_SECONDS = 0.05


class Budget:
    """Counts the player's own time, as `Stopwatch` defines it, while the player has a question to answer.

    The interval between samples carries over from one question to the next. So most quick replies need no
    sample, and many short sleeps are still detected.
    """

    def __init__(self, player: Player, seconds: float) -> None:
        self._player, self._seconds = player, seconds
        interval = min(seconds / SAMPLES_PER_BUDGET, MAX_SAMPLE_INTERVAL_SECONDS)
        self._interval = max(interval, MIN_SAMPLE_INTERVAL_SECONDS)
        self._settled_own_seconds = self._settled_wall_seconds = 0.0
        self._stopwatch = Stopwatch()  # since the last `settle`
        self._is_started = self._is_measured = False
        self._unsampled_seconds = self._listened_until = 0.0
        self.busy_wait = BusyWait()

    @property
    def spent(self) -> float:
        return self._settled_own_seconds + self._stopwatch.own_seconds

    @property
    def left(self) -> float:
        return self._seconds - self.spent

    def exceeded(self) -> EntryTimedOut:
        return EntryTimedOut(f"The entry used up its time budget of {self._seconds:g} s.")

    def charge(self, seconds: float) -> None:
        """Add time that was measured elsewhere."""
        self._settled_own_seconds += seconds

    def ask(self, ask: Ask) -> bytes | str:
        """Ask a prepared player and return its reply. Raises EntryFault or HostOverloaded."""
        if not self._is_started:
            used = self._player.cpu_seconds()
            self._stopwatch = Stopwatch(used or 0)
            self._is_started, self._is_measured = True, used is not None
        self._listened_until = time.monotonic()
        self._player.put(ask)
        reply = self._wait_sampling() if self._is_measured else self._wait_by_wall_clock()
        self._check()
        return reply

    def settle(self) -> None:
        """Take a last sample. Call it before the player's process is stopped or replaced."""
        if self._is_started:
            self._sample_awake()
            self._settled_own_seconds += self._stopwatch.own_seconds
            self._settled_wall_seconds += self._stopwatch.wall_seconds
            self._stopwatch, self._is_started = Stopwatch(), False

    def _wait_by_wall_clock(self) -> bytes | str:
        try:
            if (reply := self._listen(self.left)) is None:
                raise self.exceeded()
            return reply
        finally:
            self._sample(Effort.unmeasured())

    def _wait_sampling(self) -> bytes | str:
        reply = self.busy_wait.reply(self._listen, self._interval - self._unsampled_seconds)
        while reply is None and (reply := self._listen(self._interval - self._unsampled_seconds)) is None:
            effort = self._player.effort()
            if (reply := self._listen(-math.inf)) is not None:
                break  # it may have been asleep only because it had replied
            self._sample(effort)
            self._check()
        if self._unsampled_seconds >= self._interval:
            self._sample_awake()
        return reply

    def _listen(self, seconds: float) -> bytes | str | None:
        self._player.set_seconds_left(self.left)
        earlier = self._player.service_seconds()
        try:
            return self._player.reply(time.monotonic() + seconds)
        except TimeoutError:
            return None
        finally:
            now, service = time.monotonic(), self._player.service_seconds() - earlier
            self._stopwatch.charge(service)
            self._unsampled_seconds += now - self._listened_until - service
            self._listened_until = now

    def _sample_awake(self) -> None:
        """Count only CPU time: a player is not charged for sleeping between questions."""
        self._sample(self._player.effort()._replace(is_busy=True))

    def _sample(self, effort: Effort) -> None:
        self._stopwatch.lap(self._unsampled_seconds, effort)
        self._unsampled_seconds = 0

    def _check(self) -> None:
        if self.left <= 0:
            raise self.exceeded()
        if self._settled_wall_seconds + self._stopwatch.wall_seconds > max_wall_seconds(self._seconds):
            raise HostOverloaded
