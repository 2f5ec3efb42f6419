"""Starts, watches and ends one bubblewrap sandbox."""

import json
import os
import select
import subprocess
import tempfile
import time
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path

from sandboxing import cgroup, descriptors, outputs, owners, runtime, seccomp, sigchld
from sandboxing.bubblewrap import apparmor, arguments, cpus, pidfd
from sandboxing.contract import Effort, Program, SandboxFailure
from sandboxing.meter import Meter
from sandboxing.piped import PipedProcess
from sandboxing.sigkill import SigkillMonitor
from sandboxing.watched import exit_code

START_SECONDS = 30


def title() -> str:
    """Return the prefix of bubblewrap's process title. The worker's process id follows it."""
    return f"bwrap-podium-{owners.namespace()}-"


class BubblewrapProcess(PipedProcess):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        with ExitStack() as resources:
            try:
                self._start(resources)
            except OSError as error:
                raise SandboxFailure(f"Could not start bubblewrap: {error}") from error
            self._held = resources.pop_all()
        self._begin_watching()

    def _start(self, resources: ExitStack) -> None:
        """Start bubblewrap. It blocks on the `gate` pipe until the cgroup and the meter are in place."""
        parent = cgroup.parent()
        group = self._group = parent and parent.create(self.limits)
        if group:
            resources.callback(group.remove)
            group.prepare_to_add()
        self._prepare_monitor(group)
        gate, info = self._launch(resources, group)
        init = self._init_pid = self._read_init_pid(info)
        self._init_pidfd = _close_with(pidfd.open_process(init), resources)
        resources.callback(self._kill_and_wait)
        with suppress(OSError):  # or the first bot asked would preempt the referee and delay the other bots
            os.sched_setscheduler(init, os.SCHED_BATCH, os.sched_param(0))
        root = self._wait_for_mounts(init)
        if group:  # only now, so that the program is not charged for the mounts and its files
            group.add(init)
        # Keep the program's disks open, so that their usage and outputs can be read after it has ended.
        opened = (os.open(f"{root}{folder}", os.O_PATH) for folder in runtime.disks(self.program))
        self._disks = [Path(f"/proc/self/fd/{_close_with(fd, resources)}") for fd in opened]
        self._meter = Meter(root / "proc", self._disks, self.limits, group)
        os.write(gate, b"!")
        if not descriptors.read(self._stdout, time.monotonic() + START_SECONDS):
            raise self._start_failure()
        os.write(self._stdin, b"\n")  # see `arguments.HANDSHAKE`

    def _prepare_monitor(self, group: cgroup.Cgroup | None) -> None:
        self._has_totals = bool(group and group.cpu_seconds() is not None)
        self._sigchld: sigchld.SigchldWatch | None = None
        if self._has_totals or not sigchld.can_be_reported():
            self._sigkill_monitor = SigkillMonitor(seccomp.sigkill_filter())
        else:
            self._sigchld = sigchld.SigchldWatch(allows_handlers=self.program.toolchain)
            handlers = {seccomp.syscall_number(sigchld.SET_HANDLER.name): self._sigchld.on_call}
            self._sigkill_monitor = SigkillMonitor(seccomp.sigkill_filter(sigchld.SET_HANDLER), handlers)

    def _launch(self, resources: ExitStack, group: cgroup.Cgroup | None) -> tuple[int, int]:
        with ExitStack() as child_fds:
            stdin, self._stdin = _pipe(child_fds, resources)
            self._stdout, stdout = _pipe(resources, child_fds)
            self._stderr, stderr = _pipe(resources, child_fds)
            gate_end, gate = _pipe(child_fds, resources)
            info, info_end = _pipe(resources, child_fds)
            inherited = [gate_end, info_end]

            def to_fd(content: bytes) -> int:
                inherited.append(_unnamed_file(content, child_fds))
                return inherited[-1]

            command = [f"{title()}{os.getpid()}", "--block-fd", str(gate_end), "--info-fd", str(info_end)]
            command += arguments.options(self.program, to_fd, has_cgroup=group is not None)
            bwrap = arguments.executable()
            # Not in `launch`: this may run a process, which would wait for ever on the monitor's filter.
            needs_unconfined = apparmor.blocks_user_change(bwrap)

            def launch() -> subprocess.Popen[bytes]:
                if needs_unconfined:
                    apparmor.start_children_unconfined()
                return subprocess.Popen(
                    command,
                    executable=bwrap,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    pass_fds=inherited,
                    env={},  # the program can read the environment of bubblewrap's init
                    cwd="/",
                    start_new_session=True,
                )

            with nullcontext() if group and group.caps_cpu else cpus.confined(self.limits.cpus, resources):
                self._child = self._sigkill_monitor.start(launch, resources)
        resources.callback(self._child.wait)
        resources.callback(self._child.kill)
        os.set_blocking(self._stdin, False)
        self._child_pidfd = _close_with(pidfd.open_process(self._child.pid), resources)
        return gate, info

    def _read_init_pid(self, info: int) -> int:
        deadline = time.monotonic() + START_SECONDS
        text = b""
        while not text.rstrip().endswith(b"}"):
            if not (piece := descriptors.read(info, deadline)):
                raise self._start_failure()
            text += piece
        return int(json.loads(text)["child-pid"])

    def _wait_for_mounts(self, init: int) -> Path:
        """Wait for the sandbox's root and return it. Until then the path leads to the host's or bwrap's."""
        root, deadline = Path(f"/proc/{init}/root"), time.monotonic() + START_SECONDS
        while self._child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                has_home = Path(f"{root}{runtime.HOME}").exists()
                if has_home and (root / "proc").stat().st_dev != Path("/proc").stat().st_dev:
                    return root
            time.sleep(0.0003)
        raise self._start_failure()

    def _start_failure(self) -> SandboxFailure:
        stderr = descriptors.read(self._stderr, time.monotonic() + 1)
        return SandboxFailure(stderr.decode(errors="replace").strip())

    def effort(self) -> Effort:
        return super().effort() if self._sees_all_cpu_time() else Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        return super().cpu_seconds() if self._sees_all_cpu_time() else None

    def _sees_all_cpu_time(self) -> bool:
        if self._sigchld and self._sigkill_monitor.is_listening:
            return not self._sigchld.may_discard()
        return self._has_totals

    def _total_peak_bytes(self) -> int:
        return self._group.peak_memory_bytes() if self._group else 0

    def _caused_no_sigkill(self) -> bool:
        # bubblewrap's own two processes pass the program's exit code on.
        return self._sigkill_monitor.caused_no_sigkill(ignoring=(self._child.pid, self._init_pid))

    def _is_running(self) -> bool:
        with suppress(OSError):  # init loses its root before the kernel kills the others
            return Path(f"/proc/{self._init_pid}/root{runtime.HOME}").exists()
        return False

    def _kill(self) -> None:
        # When the first process of a namespace dies, the kernel kills all the others.
        with suppress(ProcessLookupError):
            pidfd.kill(self._init_pidfd)

    def _kill_and_wait(self) -> None:
        self._kill()
        descriptors.ready(self._init_pidfd, select.POLLIN, time.monotonic() + START_SECONDS)

    def _wait(self, seconds: float) -> int | None:
        if not descriptors.ready(self._child_pidfd, select.POLLIN, time.monotonic() + seconds):
            return None
        return exit_code(self._child.wait())

    def _collect(self) -> dict[str, bytes]:
        self._kill_and_wait()
        return outputs.collect(self._disks[0], self.program)

    def _release(self) -> None:
        self._is_closed = True
        self._held.close()


def _close_with(descriptor: int, owner: ExitStack) -> int:
    owner.callback(os.close, descriptor)
    return descriptor


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    read_end, write_end = os.pipe()
    if os.geteuid() == 0:
        os.fchown(read_end, runtime.NOBODY, runtime.NOBODY)  # so that `> /dev/stderr` works inside
    return _close_with(read_end, reader), _close_with(write_end, writer)


def _unnamed_file(content: bytes, owner: ExitStack) -> int:
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        return _close_with(os.dup(file.fileno()), owner)
