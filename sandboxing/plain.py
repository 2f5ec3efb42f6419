"""No sandbox: a plain child process, for one's own entries on a laptop that has nothing better.

Only time and output are limited. Threads do the reading and writing, since Windows cannot poll a pipe.
"""

import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from sandboxing import outputs, runtime
from sandboxing.contract import Process, Program, Sandbox, SandboxFailure
from sandboxing.descriptors import PIECE_BYTES
from sandboxing.watched import Usage, WatchedProcess, exit_code


class Plain(Sandbox):
    """An ordinary process, with no protection."""

    name = "none"
    isolates = False

    def start(self, program: Program) -> Process:
        return PlainProcess(program)


class PlainProcess(WatchedProcess):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._folder = tempfile.TemporaryDirectory(prefix="podium-", ignore_cleanup_errors=True)
        try:
            self._child = self._start(program, Path(self._folder.name))
        except OSError as error:
            self._folder.cleanup()
            raise SandboxFailure(f"Could not start {program.command[0]}: {error}") from error
        assert self._child.stdin
        assert self._child.stdout
        assert self._child.stderr
        self._stdin, self._stdout, self._stderr = self._child.stdin, self._child.stdout, self._child.stderr
        self._to_write: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._to_read: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._spawn(self._feed_input)
        self._spawn(self._collect_output)
        self._spawn(lambda: self._keep_log(lambda: self._stderr.read(PIECE_BYTES)))
        self._spawn(self._watch)

    @staticmethod
    def _start(program: Program, folder: Path) -> subprocess.Popen[bytes]:
        home, scratch = folder / "home", folder / "scratch"
        home.mkdir()
        scratch.mkdir()
        for name, content in program.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
            (home / name).chmod(0o755)
        if program.workspace:
            Path(f"{folder}{program.workspace}").mkdir(parents=True)
        for target, source in program.folders.items():
            shutil.copytree(source, f"{folder}{target}")
        for target, source in program.mounts.items():
            (link := Path(f"{folder}{target}")).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source.resolve(), target_is_directory=True)
        needed = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        needed["PYTHONPATH"] = runtime.python_path(program, root=str(folder))
        setpriv = shutil.which("setpriv")  # on Linux, so that the program dies with its worker
        return subprocess.Popen(
            [*([setpriv, "--pdeathsig=KILL"] if setpriv else []), *runtime.command(program, sys.executable)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=home,
            env=needed | runtime.environment(program, str(scratch), str(folder)),
            start_new_session=True,
        )

    def _feed_input(self) -> None:
        with suppress(OSError), self._stdin:
            for data in iter(self._to_write.get, None):
                while data:
                    data = data[self._stdin.write(data) :]

    def _collect_output(self) -> None:
        while data := self._stdout.read(PIECE_BYTES):
            self._to_read.put(self._count_output(data))
        self._to_read.put(b"")

    def write(self, data: bytes, deadline: float) -> None:
        self._to_write.put(data)

    def close_input(self) -> None:
        self._to_write.put(None)

    def read(self, deadline: float) -> bytes:
        try:
            data = self._to_read.get(timeout=max(0, min(deadline - time.monotonic(), threading.TIMEOUT_MAX)))
        except queue.Empty:
            raise TimeoutError from None
        if not data:
            self._to_read.put(data)  # so that later reads also see the end
        return data

    def _measure(self) -> Usage:
        return Usage()

    def _kill(self) -> None:
        self._to_write.put(None)
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._child.kill()
            else:
                os.killpg(self._child.pid, signal.SIGKILL)

    def _wait(self, seconds: float) -> int | None:
        try:
            return exit_code(self._child.wait(seconds))
        except subprocess.TimeoutExpired:
            return None

    def _collect(self) -> dict[str, bytes]:
        return outputs.collect(Path(self._folder.name, "scratch"), self.program)

    def _release(self) -> None:
        self._stdout.close()
        self._stderr.close()
        self._folder.cleanup()
