"""The part of a running program that all backends share: a watcher that enforces the limits."""

import threading
import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from sandboxing.contract import (
    MB,
    Effort,
    Exit,
    HostOverloaded,
    Limit,
    Process,
    Program,
    SandboxFailure,
    max_wall_seconds,
)
from sandboxing.log import Log
from sandboxing.stopwatch import Stopwatch

WATCH_INTERVAL_SECONDS = 0.05
MIN_WATCH_INTERVAL_SECONDS = 0.005
UNSEEN_SHARE = 0.02  # of a program's time, if it can only be sampled
HOST_OUT_OF_MEMORY = "The host ran out of memory, and killed a program that was within its own limit."
KILLED_FROM_OUTSIDE = "The program was killed from outside its sandbox. The host may be short of memory."


@dataclass(frozen=True)
class Usage:
    """A sample of the resources that a program has used."""

    cpu_seconds: float = 0
    memory_bytes: int = 0
    exceeded: Limit | None = None
    cpus_wanted: int | None = None  # 0 while it sleeps; None if that cannot be seen
    was_killed_by_host: bool = False

    def effort(self, *, has_ended: bool) -> Effort:
        if self.cpus_wanted is None:
            return Effort.unmeasured()
        is_asleep = not (self.cpus_wanted or has_ended)
        return Effort(self.cpu_seconds, is_busy=not is_asleep, parallelism=max(1, self.cpus_wanted))


def exit_code(returncode: int) -> int:
    """Convert `subprocess`'s -n for signal n to the 128 + n that shells and sandboxes use."""
    return returncode if returncode >= 0 else 128 - returncode


class WatchedProcess(Process):
    """Counts output, keeps the log, and kills the program at the first limit that it exceeds."""

    _has_totals = True  # whether its use can still be read once it has ended

    def __init__(self, program: Program) -> None:
        self.program = program
        self.limits = program.limits
        self._log = Log()
        self._output_bytes = 0
        self._cpu_seconds = 0.0
        self._peak_bytes = 0
        self._limit: Limit | None = None
        self._exit: Exit | None = None
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._failure: SandboxFailure | None = None
        self._is_interrupted = False
        self._stopwatch = Stopwatch()
        self._measured_at = time.monotonic()

    @abstractmethod
    def _measure(self) -> Usage: ...

    @abstractmethod
    def _kill(self) -> None:
        """Kill the program and all its children, without waiting. Harmless when they are gone."""

    @abstractmethod
    def _wait(self, seconds: float) -> int | None:
        """Return the exit code, or None if the program is still running after `seconds`."""

    @abstractmethod
    def _collect(self) -> dict[str, bytes]:
        """Return the output files. Called when no process is left that could change them."""

    @abstractmethod
    def _release(self) -> None:
        """Free what the dead program held."""

    def _was_killed_from_outside(self) -> bool:
        """Detect an outside kill. The program must be unable to fake one. An exceeded limit overrules it."""
        return False

    def _spawn(self, target: Callable[[], None]) -> None:
        """Run `target` in a thread that `stop` waits for."""
        thread = threading.Thread(target=target, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _watch(self) -> None:
        while not self._stopping.wait(self._watch_interval()):
            self._enforce_limits()

    def _watch_interval(self) -> float:
        """Sample a young program often if the kernel keeps no totals: its use is lost when it ends."""
        if self._has_totals:
            return WATCH_INTERVAL_SECONDS
        seconds = UNSEEN_SHARE * self._stopwatch.wall_seconds
        return min(max(seconds, MIN_WATCH_INTERVAL_SECONDS), WATCH_INTERVAL_SECONDS)

    def _total_peak_bytes(self) -> int:
        """Return the peak memory that the kernel recorded for the ended program, or 0."""
        return 0

    def _enforce_limits(self) -> None:
        with self._lock:
            usage, has_ended, now = self._measure(), self._wait(0) is not None, time.monotonic()
            self._stopwatch.lap(now - self._measured_at, usage.effort(has_ended=has_ended))
            self._measured_at = now
            self._cpu_seconds = max(self._cpu_seconds, usage.cpu_seconds)
            self._peak_bytes = max(self._peak_bytes, usage.memory_bytes)
            if usage.exceeded:
                self._kill_for_limit(usage.exceeded)
            elif self._cpu_seconds > self.limits.cpu_seconds:
                self._kill_for_limit(Limit.CPU)
            elif usage.was_killed_by_host:
                self._fail(SandboxFailure(HOST_OUT_OF_MEMORY))
            elif not has_ended:
                self._check_time()

    def _check_time(self) -> None:
        if self._stopwatch.own_seconds > self.limits.wall_seconds:
            self._kill_for_limit(Limit.TIME)
        elif self._stopwatch.wall_seconds > max_wall_seconds(self.limits.wall_seconds):
            self._fail(HostOverloaded())

    def _fail(self, failure: SandboxFailure) -> None:
        if not self._limit:
            self._failure = self._failure or failure
        self._kill()

    def _kill_for_limit(self, limit: Limit) -> None:
        with self._lock:
            self._limit = self._limit or limit
            self._kill()

    def _count_output(self, data: bytes) -> bytes:
        """Count the data and return it, or nothing once over the limit: on a busy host, the kill is slow."""
        with self._lock:
            self._output_bytes += len(data)
            if self._output_bytes <= self.limits.output_mb * MB:
                return data
            self._kill_for_limit(Limit.OUTPUT)
        return b""

    def _keep_log(self, read: Callable[[], bytes]) -> None:
        while data := read():
            self._log.append(self._count_output(data))

    def interrupt(self) -> None:
        with self._lock:
            if not self._stopping.is_set():
                self._is_interrupted = True
                self._kill()

    def stop(self, grace_seconds: float = 0) -> Exit:
        if self._exit is None:
            try:
                self._wait(grace_seconds)
                with self._lock:
                    # Before the last measurement, which would show a kill for passing the memory limit.
                    was_killed = not self._is_interrupted and self._was_killed_from_outside()
                    self._enforce_limits()
                    if was_killed:
                        self._fail(SandboxFailure(KILLED_FROM_OUTSIDE))
            finally:
                self._exit = self._finish()
            if self._failure:
                raise self._failure
        return self._exit

    def _finish(self) -> Exit:
        with self._lock:
            self._stopping.set()
        self._kill()
        while (code := self._wait(1)) is None:
            self._kill()
        for thread in self._threads:
            thread.join(timeout=5)
        try:
            outputs = self._collect()
            self._peak_bytes = max(self._peak_bytes, self._total_peak_bytes())
        finally:
            self._release()
        return Exit(
            code=code,
            limit=self._limit,
            log=self._log.text(),
            cpu_seconds=self._cpu_seconds,
            peak_memory_mb=self._peak_bytes / MB,
            own_seconds=self._stopwatch.own_seconds,
            outputs=outputs,
        )
