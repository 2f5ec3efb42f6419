"""Starts, watches and ends one bubblewrap sandbox."""

import json
import os
import select
import signal
import subprocess
import time
from contextlib import ExitStack, suppress

from sandboxing import descriptors
from sandboxing.bubblewrap import arguments
from sandboxing.bubblewrap.tree import ProcessTree, confine_to_cpus
from sandboxing.contract import Program, SandboxFailure
from sandboxing.watched import Usage, WatchedProcess

START_SECONDS = 30


class BubblewrapProcess(WatchedProcess):
    def __init__(self, program: Program) -> None:
        super().__init__(program.limits)
        with ExitStack() as held:
            try:
                self._start(program, held)
            except OSError as error:
                raise SandboxFailure(f"Could not start bubblewrap: {error}") from error
            self._held = held.pop_all()
        self._spawn(lambda: self._keep_log(lambda: os.read(self._stderr, descriptors.PIECE_BYTES)))
        self._spawn(self._watch)

    def _start(self, program: Program, held: ExitStack) -> None:
        with ExitStack() as passed:
            stdin, self._stdin = _pipe(passed, held)
            self._stdout, stdout = _pipe(held, passed)
            self._stderr, stderr = _pipe(held, passed)
            info, info_end = _pipe(held, passed)
            files = {name: _memory_file(content, passed) for name, content in program.files.items()}
            with confine_to_cpus(program.limits.cpus):
                self._child = subprocess.Popen(
                    arguments.command_line(program, files, info_end),
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    pass_fds=[info_end, *files.values()],
                    env={},  # the program can read the environment of bubblewrap's init
                    cwd="/",
                    start_new_session=True,
                )
        held.callback(self._child.wait)
        held.callback(self._child.kill)
        os.set_blocking(self._stdin, False)
        self._monitor = _owned(os.pidfd_open(self._child.pid), held)
        init = self._read_init_pid(info)
        self._tree = ProcessTree(init, program.limits)
        try:
            self._init = _owned(os.pidfd_open(init), held)
        except ProcessLookupError:  # it was that quick
            self._init = self._monitor

    def _read_init_pid(self, info: int) -> int:
        deadline = time.monotonic() + START_SECONDS
        text = b""
        while not text.rstrip().endswith(b"}"):
            piece = descriptors.read(info, deadline)
            if not piece:
                raise SandboxFailure(
                    descriptors.read(self._stderr, deadline).decode(errors="replace").strip()
                )
            text += piece
        return int(json.loads(text)["child-pid"])

    def write(self, data: bytes, deadline: float) -> None:
        descriptors.write(self._stdin, data, deadline)

    def read(self, deadline: float) -> bytes:
        return self._count_output(descriptors.read(self._stdout, deadline))

    def _measure(self) -> Usage:
        return self._tree.measure()

    def _kill(self) -> None:
        # When the first process of a namespace dies, the kernel kills all the others.
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._init, signal.SIGKILL)

    def _wait(self, seconds: float) -> int | None:
        if not descriptors.ready(self._monitor, select.POLLIN, time.monotonic() + seconds):
            return None
        code = self._child.wait()
        return code if code >= 0 else 128 - code

    def _release(self) -> None:
        descriptors.ready(self._init, select.POLLIN, time.monotonic() + START_SECONDS)
        self._held.close()


def _owned(descriptor: int, owner: ExitStack) -> int:
    owner.callback(os.close, descriptor)
    return descriptor


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    read_end, write_end = os.pipe()
    if os.geteuid() == 0:
        os.fchown(read_end, arguments.NOBODY, arguments.NOBODY)  # so that `> /dev/stderr` works inside
    return _owned(read_end, reader), _owned(write_end, writer)


def _memory_file(content: bytes, owner: ExitStack) -> int:
    descriptor = _owned(os.memfd_create("program"), owner)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(content)
        file.seek(0)
    return descriptor
