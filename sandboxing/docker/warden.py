"""The first process of a container. It starts the program as nobody, meters it, and reports how it ended.

With a warden inside, nothing has to be mounted from the worker's disk, the limits are checked by the same
code as under bubblewrap, and the container ends by itself when its worker's connection does. It runs as
another user than the program, which can therefore neither signal it nor read it. It needs only the
standard library.
"""

import json
import math
import os
import queue
import select
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from sandboxing import descriptors, outputs, runtime
from sandboxing.cgroup import Cgroup
from sandboxing.channel import Channel, ChannelClosed
from sandboxing.contract import Effort, Program, SandboxFailure
from sandboxing.docker import messages
from sandboxing.meter import Meter
from sandboxing.piped import PipedProcess
from sandboxing.sigkill import Filter, SigkillMonitor
from sandboxing.watched import exit_code

NOT_FOUND = 127


class HostStream:
    """The container's own standard input and output."""

    _writing = threading.Lock()

    def read(self, deadline: float) -> bytes:
        return os.read(0, descriptors.PIECE_BYTES)

    def write(self, data: bytes, deadline: float) -> None:
        with self._writing:
            descriptors.write(1, data, deadline)


class ProgramGroup(Cgroup):
    """The container's cgroup, without the warden's CPU time. Unlike /proc, it misses no short-lived child."""

    def cpu_seconds(self) -> float | None:
        own = time.process_time()  # first, because reading it brings the group's figure up to date
        total = None if self.memory_bytes() is None else super().cpu_seconds()
        return total and total - own


class ContainedProcess(PipedProcess):
    def __init__(self, program: Program, groups: list[int], compiled: Filter | None) -> None:
        super().__init__(program)
        disks = [Path(folder) for folder in runtime.disks(program)]
        self._cgroup, self._own_peak_bytes = ProgramGroup.of_this_container(), 0
        self._meter = Meter(Path("/proc"), disks, self.limits, self._cgroup)
        self._sigkill_monitor = SigkillMonitor(compiled)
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
        self._own_peak_bytes = self._cgroup.peak_memory_bytes()
        launch = partial(
            subprocess.Popen,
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
        try:
            self._child = self._sigkill_monitor.start(launch, ExitStack())  # it ends with the container
        except OSError as error:
            os.write(stderr, f"{error}\n".encode())
            self._code = NOT_FOUND
        for stream in self._streams:
            os.close(stream)
        self._started.set()

    def takes_input(self) -> bool:
        return descriptors.ready(self._stdin, select.POLLOUT, -math.inf)

    def has_output(self, deadline: float) -> bool:
        return descriptors.ready(self._stdout, select.POLLIN, deadline)

    def _reap(self) -> None:
        """Reap children, including every orphan, as process 1 must. Kill them all when the program ends."""
        self._started.wait()
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == self._child.pid:
                    self._code = exit_code(os.waitstatus_to_exitcode(status))
                if self._code is not None:
                    self._kill()
        self._all_dead.set()

    def _total_peak_bytes(self) -> int:
        return max(0, self._cgroup.peak_memory_bytes() - self._own_peak_bytes)

    def _caused_no_sigkill(self) -> bool:
        return self._sigkill_monitor.caused_no_sigkill()

    def _is_running(self) -> bool:
        return self._code is None

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)  # every process in the container except this one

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


class Relay:
    """Forwards input and output. Input is queued, so a program that does not read cannot block a STOP."""

    def __init__(self, process: ContainedProcess, host: Channel) -> None:
        self._process, self._host = process, host
        self._pending: queue.Queue[bytes] = queue.Queue()
        self._sending = threading.Lock()
        self.output = threading.Thread(target=self._forward_output, daemon=True)
        self.output.start()
        threading.Thread(target=self._forward_input, daemon=True).start()

    def put(self, data: bytes) -> None:
        self._pending.put(data)

    def effort(self) -> Effort:
        """Sample the program. Even if asleep, it counts as busy while the relay delays its data."""
        is_delayed = bool(self._pending.unfinished_tasks) and self._process.takes_input()
        effort = self._process.effort()
        is_delayed = is_delayed or self._process.has_output(-math.inf) or self._sending.locked()
        return effort._replace(is_busy=effort.is_busy or is_delayed)

    def _forward_output(self) -> None:
        while self._process.has_output(math.inf):
            with self._sending:
                self._host.send(messages.OUTPUT, data := self._process.read(math.inf), math.inf)
            if not data:
                return

    def _forward_input(self) -> None:
        with suppress(BrokenPipeError):
            while data := self._pending.get():
                self._process.write(data, math.inf)
                self._pending.task_done()
            self._process.close_input()
            self._pending.task_done()


def _receive_program(host: Channel) -> tuple[Program, list[int], Filter | None]:
    """Receive the folders' files and then the program. Root owns the files, so they are read-only to it."""
    os.umask(0o022)
    while (message := host.receive(messages.MAX_BYTES, math.inf))[0] != messages.START:
        if message[0] == messages.FOLDER_FILE:
            mode, name = json.loads(message[1])
            (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode)
        else:
            with path.open("ab") as file:
                file.write(message[1])
    return messages.unpack_program(message[1])


def _send_outputs(program: Program, host: Channel) -> None:
    for name, path in outputs.safe_paths(Path(runtime.SCRATCH), program).items():
        host.send(messages.FILE, name.encode(), math.inf)
        with path.open("rb") as file:
            while piece := file.read(descriptors.PIECE_BYTES):
                host.send(messages.PIECE, piece, math.inf)


def main() -> None:
    if os.getpid() != 1:  # it kills every process that it can see
        raise SystemExit("The warden runs only as the first process of a container.")
    host = Channel(HostStream())
    process = ContainedProcess(*_receive_program(host))
    host.send(messages.STARTED, b"", math.inf)
    relay = Relay(process, host)
    process.start()
    while (message := host.receive(messages.MAX_BYTES, math.inf))[0] != messages.STOP:
        if message[0] == messages.EFFORT:
            host.send(messages.EFFORT, json.dumps(relay.effort()).encode(), math.inf)
        else:
            relay.put(message[1])
    try:
        exited = process.stop(grace_seconds=float(message[1]))
    except SandboxFailure as failure:
        host.send(messages.FAILURE, str(failure).encode(), math.inf)
        return
    relay.output.join()
    _send_outputs(process.program, host)
    host.send(messages.EXIT, messages.pack_exit(exited), math.inf)


if __name__ == "__main__":
    with suppress(ChannelClosed):  # the worker died; when this process ends, the kernel kills the rest
        main()
    os._exit(0)
