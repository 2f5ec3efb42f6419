"""Sandboxes that break the contract on purpose, to show that the conformance cases notice."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sandboxing import descriptors, runtime
from sandboxing.contract import Exit, Limit, Process, Sandbox


@dataclass
class Careless(Sandbox):
    """What one would write first: a child process that shares everything, with no limits."""

    name = "careless"
    folder: Path
    wrapper: tuple[str, ...] = ()
    limit: Limit | None = None  # its verdict whenever the program fails

    def start(self, program):
        return CarelessProcess(self, program)


class CarelessProcess(Process):
    def __init__(self, sandbox, program):
        self.program, self.scratch, self.limit = program, sandbox.folder, sandbox.limit
        home = Path(tempfile.mkdtemp(dir=sandbox.folder))
        for name, content in program.files.items():
            (home / name).write_bytes(content)
        self.log = home / "log"
        os.dup(0)  # and never closed
        with self.log.open("wb") as log:
            self.child = subprocess.Popen(
                [*sandbox.wrapper, *runtime.command(program, sys.executable)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=home,
                env={**os.environ, "TMPDIR": str(self.scratch)},
                close_fds=False,
            )

    def write(self, data, deadline):
        self.child.stdin.write(data)

    def read(self, deadline):
        return descriptors.read(self.child.stdout.fileno(), deadline)

    def stop(self, grace_seconds=0):
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(grace_seconds)
        self.child.terminate()
        self.child.stdin.close()
        self.child.stdout.close()
        outputs = {}
        for name in {*self.program.outputs, "unasked"}:
            with suppress(OSError), os.fdopen(os.open(self.scratch / name, os.O_NONBLOCK), "rb") as file:
                outputs[name] = file.read()
        log = self.log.read_text()
        return Exit(
            code=self.child.wait(),
            limit=self.limit if self.child.wait() else None,
            log=log,
            cpu_seconds=0,
            peak_memory_mb=0,
            outputs=outputs,
        )


@dataclass
class Garbling(Sandbox):
    """A sound sandbox behind a faulty wire: output is mangled, and the exit code is lost."""

    name = "garbling"
    sound: Sandbox

    def start(self, program):
        return GarblingProcess(self.sound.start(program))


@dataclass
class GarblingProcess(Process):
    MANGLED = bytes.maketrans(b"123Mt\xff", b"789NT\0")
    sound: Process

    def write(self, data, deadline):
        self.sound.write(data, deadline)

    def read(self, deadline):
        return self.sound.read(deadline).translate(self.MANGLED)

    def stop(self, grace_seconds=0):
        return replace(self.sound.stop(grace_seconds), code=0)
