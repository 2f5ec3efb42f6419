"""A program on this kernel that is reached through pipes, and measured by a meter."""

import os

from sandboxing import descriptors
from sandboxing.contract import Effort
from sandboxing.meter import Meter
from sandboxing.watched import Usage, WatchedProcess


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

    def read(self, deadline: float) -> bytes:
        return b"" if self._is_closed else self._count_output(descriptors.read(self._stdout, deadline))

    def effort(self) -> Effort:
        return Effort(0, False) if self._is_closed else self._meter.activity.effort()

    def cpu_seconds(self) -> float:
        return 0 if self._is_closed else self._meter.activity.cpu_seconds()

    def _measure(self) -> Usage:
        return self._meter.measure()
