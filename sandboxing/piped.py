"""A program on this kernel that is reached through pipes, and measured by a meter."""

import os
from abc import abstractmethod

from sandboxing import descriptors
from sandboxing.contract import Effort
from sandboxing.meter import Meter
from sandboxing.watched import Usage, WatchedProcess

KILLED = 137


class PipedProcess(WatchedProcess):
    _stdin: int
    _stdout: int
    _stderr: int
    _meter: Meter
    _is_closed = False  # the descriptors' numbers may then belong to another program

    def _begin_watching(self) -> None:
        self._spawn(lambda: self._keep_log(lambda: os.read(self._stderr, descriptors.PIECE_BYTES)))
        self._spawn(self._watch)

    def write(self, data: bytes, deadline: float) -> None:
        if self._is_closed:
            raise BrokenPipeError
        descriptors.write(self._stdin, data, deadline)

    def offer(self, data: bytes, deadline: float) -> int:
        if self._is_closed:
            raise BrokenPipeError
        return descriptors.offer(self._stdin, data, deadline)

    def close_input(self) -> None:
        if not self._is_closed:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stdin, inheritable=False)  # its number stays ours

    def read(self, deadline: float) -> bytes:
        return b"" if self._is_closed else self._count_output(descriptors.read(self._stdout, deadline))

    def effort(self) -> Effort:
        return Effort(0, False) if self._is_closed else self._meter.activity.effort()

    def cpu_seconds(self) -> float | None:
        return 0 if self._is_closed else self._meter.activity.cpu_seconds()

    @abstractmethod
    def _caused_no_sigkill(self) -> bool:
        """Return whether it is certain that no process of the program has caused a SIGKILL."""

    @abstractmethod
    def _is_running(self) -> bool:
        """Return False from the moment that the backend starts to kill the program's leftover processes."""

    def _was_killed_from_outside(self) -> bool:
        is_child_killed = self._meter.activity.has_killed_process() and self._is_running()
        return (is_child_killed or self._wait(0) == KILLED) and self._caused_no_sigkill()

    def _measure(self) -> Usage:
        return self._meter.measure()
