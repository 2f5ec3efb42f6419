"""Starts sandboxes while a worker is idle, so that its next runs do not wait for them."""

import math
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from sandboxing.contract import Process, Program, Sandbox, SandboxFailure

MAX_SPARES = 3  # enough for an entry's screening, trial and scoring
KEEP_SECONDS = 120
DELAY_SECONDS = 0.05  # the board's update gets the CPUs first


@dataclass(eq=False)
class _Spare:
    program: Program
    process: Future[Process]


class Spares(Sandbox):
    """Hands out a spare process if one has exactly the wanted program. No process is used twice."""

    name = "spares"

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._used: deque[Program] = deque(maxlen=MAX_SPARES)  # since the last `refill`
        self._spares: dict[_Spare, threading.Timer] = {}  # oldest first; the timer discards the spare
        self._lock = threading.Lock()
        self._starter = ThreadPoolExecutor(1)  # a process dies with the thread that started it

    def start(self, program: Program) -> Process:
        # A folder could be replaced while a spare has it mounted, and a GPU is only borrowed.
        is_self_contained = not (program.folders or program.mounts or program.host_paths or program.gpus)
        if program.may_start_early and is_self_contained and self._sandbox.allows_spares():
            self._used.append(program)
            for spare in self._listed():
                if spare.program == program and (process := self._take(spare)):
                    return process
        return self._sandbox.start(program)

    def image_id(self, name: str) -> str:
        return self._sandbox.image_id(name)

    def refill(self) -> None:
        """Start spares for the latest programs, in the background. Call this when there is no work."""
        if self._used:
            self._starter.submit(time.sleep, DELAY_SECONDS)
        while self._used:
            program = self._used.popleft()
            limits = replace(program.limits, wall_seconds=program.limits.wall_seconds + KEEP_SECONDS)
            spare = _Spare(
                program, self._starter.submit(self._sandbox.start, replace(program, limits=limits))
            )
            timer = threading.Timer(KEEP_SECONDS, self._discard, [spare])
            timer.daemon = True
            with self._lock:
                self._spares[spare] = timer
            timer.start()
        for spare in self._listed()[:-MAX_SPARES]:
            self._discard(spare)

    def close(self) -> None:
        """Stop all spares."""
        self._used.clear()
        for spare in self._listed():
            self._discard(spare)

    def _listed(self) -> list[_Spare]:
        with self._lock:
            return list(self._spares)

    def _take(self, spare: _Spare) -> Process | None:
        """Remove the spare and return its process, unless it has ended, never started, or is taken."""
        with self._lock:
            if not (timer := self._spares.pop(spare, None)):
                return None
        timer.cancel()
        if spare.process.cancel():
            return None
        with suppress(SandboxFailure):
            process = spare.process.result()
            try:
                process.read(-math.inf)
            except TimeoutError:  # it still waits for its input
                return process
            process.stop()
        return None

    def _discard(self, spare: _Spare) -> None:
        if process := self._take(spare):
            with suppress(SandboxFailure):
                process.stop()
