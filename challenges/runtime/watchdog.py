"""Stops a challenge whose `play` does not end, so that it cannot hold a worker's slot."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from challenges.contracts.faults import ChallengeError

TICK_SECONDS = 0.25
BLOCKED_CPU_SECONDS = 0.002  # a tick with less CPU time than this was spent waiting
KILL_SPARE_SECONDS = 30
MAX_TIMER_SECONDS = 1e7


class PlayTimedOut(ChallengeError):
    """The challenge's own code exceeded its time limit."""


class _Interrupt(BaseException):
    """Not an Exception, so that a challenge does not catch it by accident."""


class Watchdog:
    """Counts this thread's CPU time, and the time that the challenge's code spends blocked.

    Waiting for entries, for commands and for a CPU is free. In the main thread, a timer interrupts the
    challenge's code. Code that cannot be interrupted, such as a native loop, ends the process with SIGPROF.
    In any other thread, and on Windows, the limit is checked only between requests.
    """

    def __init__(self, seconds: float, waited: Callable[[], float] = lambda: 0.0) -> None:
        """`waited` returns the CPU time that this thread has spent waiting for entries."""
        self._waited = waited
        self.is_in_challenge = False  # only the challenge's own code is safe to interrupt
        self._seconds = seconds
        self._started = self._last_tick = time.thread_time()
        self._blocked_seconds = 0.0

    def check(self) -> None:
        if self._is_overdue():
            raise self._error()

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            yield
            return
        handler = signal.signal(signal.SIGALRM, self._tick)
        alarm = signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        kill = self._postpone_kill()
        try:
            yield
        except _Interrupt as interrupt:
            raise self._error() from interrupt  # whose traceback shows where the challenge was
        finally:
            signal.setitimer(signal.ITIMER_REAL, *alarm)
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_PROF, *kill)

    def _tick(self, *_: object) -> None:
        earlier, self._last_tick = self._last_tick, time.thread_time()
        if self.is_in_challenge and self._last_tick - earlier < BLOCKED_CPU_SECONDS:
            self._blocked_seconds += TICK_SECONDS
        if not self._is_overdue():
            self._postpone_kill()
        elif self.is_in_challenge:
            raise _Interrupt

    def _postpone_kill(self) -> tuple[float, float]:
        """Restart the kill timer, which counts the process's CPU time and works even if Python is stuck."""
        seconds = min(self._seconds + KILL_SPARE_SECONDS, MAX_TIMER_SECONDS)
        return signal.setitimer(signal.ITIMER_PROF, seconds)

    def _is_overdue(self) -> bool:
        excess = time.thread_time() - self._started + self._blocked_seconds - self._seconds
        return excess > 0 and excess > self._waited()

    def _error(self) -> PlayTimedOut:
        return PlayTimedOut(
            f"The challenge did not end within {self._seconds:g} s of its own time. Look for an endless loop "
            "in play(), or raise wall_seconds in limits()."
        )
