"""A program on this kernel that is reached through pipes, and measured by a meter."""

import os

from sandboxing import descriptors
from sandboxing.meter import Meter
from sandboxing.watched import Usage, WatchedProcess


class PipedProcess(WatchedProcess):
    _stdin: int
    _stdout: int
    _stderr: int
    _meter: Meter

    def _begin_watching(self) -> None:
        self._spawn(lambda: self._keep_log(lambda: os.read(self._stderr, descriptors.PIECE_BYTES)))
        self._spawn(self._watch)

    def write(self, data: bytes, deadline: float) -> None:
        descriptors.write(self._stdin, data, deadline)

    def read(self, deadline: float) -> bytes:
        return self._count_output(descriptors.read(self._stdout, deadline))

    def _measure(self) -> Usage:
        return self._meter.measure()
