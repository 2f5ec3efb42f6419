"""The first process of a container. It starts the program as nobody, meters it, and reports how it ended.

With a warden inside, nothing has to be mounted from the worker's disk, the limits are named by the same
code as under bubblewrap, and the container ends by itself when its worker's connection does. It runs as
another user than the program, which can therefore neither signal it nor read it. It needs only the
standard library.
"""

import math
import os
import queue
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from sandboxing import descriptors, outputs, runtime
from sandboxing.cgroup import Cgroup
from sandboxing.channel import Channel, ChannelClosed
from sandboxing.contract import Program
from sandboxing.docker import messages
from sandboxing.meter import Meter
from sandboxing.piped import PipedProcess
from sandboxing.watched import exit_code

NOT_FOUND = 127


class Host:
    """The container's own standard input and output."""

    def read(self, deadline: float) -> bytes:
        return os.read(0, descriptors.PIECE_BYTES)

    def write(self, data: bytes, deadline: float) -> None:
        descriptors.write(1, data, deadline)


class Prisoner(PipedProcess):
    def __init__(self, program: Program, groups: list[int]) -> None:
        super().__init__(program)
        disks = [Path(folder) for folder in runtime.disks(program)]
        self._meter = Meter(Path("/proc"), disks, self.limits, Cgroup.of_this_container())
        self._code: int | None = None
        self._all_dead = threading.Event()
        stdin, self._stdin = _pipe()
        self._stdout, stdout = _pipe()
        self._stderr, stderr = _pipe()
        self._streams = (stdin, stdout, stderr)
        self._groups = groups
        self._started = threading.Event()
        # Every thread starts before the program does, which could leave no room for one.
        self._begin_watching()
        self._spawn(self._reap)

    def start(self) -> None:
        for name, content in self.program.files.items():
            path = Path(runtime.HOME, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(0o555)
        stdin, stdout, stderr = self._streams
        try:
            self._child = subprocess.Popen(
                self.program.command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=runtime.HOME,
                env=self.program.environment,
                user=runtime.NOBODY,
                group=runtime.NOBODY,
                extra_groups=self._groups,
                start_new_session=True,
            )
        except OSError as error:
            os.write(stderr, f"{error}\n".encode())
            self._code = NOT_FOUND
        for stream in self._streams:
            os.close(stream)
        self._started.set()

    def _reap(self) -> None:
        """As process 1, the warden inherits every orphan. When the program ends, they all do."""
        self._started.wait()
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == self._child.pid:
                    self._code = exit_code(os.waitstatus_to_exitcode(status))
                if self._code is not None:
                    self._kill()
        self._all_dead.set()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)  # all in the container but the caller

    def _wait(self, seconds: float) -> int | None:
        return self._code if self._all_dead.wait(min(seconds, threading.TIMEOUT_MAX)) else None

    def _collect(self) -> dict[str, bytes]:
        return {}  # see `_send_outputs`

    def _release(self) -> None:
        pass


def _pipe() -> tuple[int, int]:
    os.seteuid(runtime.NOBODY)  # the pipe is then the program's, so that `> /dev/stderr` works
    try:
        return os.pipe()
    finally:
        os.seteuid(0)


def _relay_output(prisoner: Prisoner, host: Channel) -> None:
    while data := prisoner.read(math.inf):
        host.send(messages.OUTPUT, data, math.inf)
    host.send(messages.OUTPUT, b"", math.inf)


def _relay_input(prisoner: Prisoner, pending: "queue.SimpleQueue[bytes]") -> None:
    with suppress(BrokenPipeError):
        while True:
            prisoner.write(pending.get(), math.inf)


def _send_outputs(program: Program, host: Channel) -> None:
    for name, path in outputs.safe_paths(Path(runtime.SCRATCH), program).items():
        host.send(messages.FILE, name.encode(), math.inf)
        with path.open("rb") as file:
            while piece := file.read(descriptors.PIECE_BYTES):
                host.send(messages.PIECE, piece, math.inf)


def main() -> None:
    if os.getpid() != 1:  # it kills every process that it can see
        raise SystemExit("The warden runs only as the first process of a container.")
    host = Channel(Host())
    prisoner = Prisoner(*messages.unpack_program(host.receive(messages.MAX_BYTES, math.inf)[1]))
    host.send(messages.STARTED, b"", math.inf)
    # Input is queued, so that a program that does not read cannot keep a STOP from getting through.
    pending: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_relay_input, args=(prisoner, pending), daemon=True).start()
    relay = threading.Thread(target=_relay_output, args=(prisoner, host), daemon=True)
    relay.start()
    prisoner.start()
    while (message := host.receive(messages.MAX_BYTES, math.inf))[0] == messages.INPUT:
        pending.put(message[1])
    ending = prisoner.stop(grace_seconds=float(message[1]))
    relay.join()
    _send_outputs(prisoner.program, host)
    host.send(messages.EXIT, messages.pack_exit(ending), math.inf)


if __name__ == "__main__":
    with suppress(ChannelClosed):  # the worker died; when this process ends, the kernel kills the rest
        main()
    os._exit(0)
