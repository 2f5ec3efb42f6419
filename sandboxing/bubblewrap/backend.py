"""The bubblewrap backend."""

import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

from sandboxing import cgroup, owners
from sandboxing.bubblewrap.process import BubblewrapProcess, title
from sandboxing.contract import Process, Program, Sandbox, SandboxFailure

NO_CGROUP = (
    "Sandboxes get no cgroup, so Podium adds up memory itself, 20 times a second. An entry can pass the "
    "limit between two samples, and can hold memory that no process shows. For hostile entrants, fix the "
    "cause below or use the Docker sandbox."
)


class Bubblewrap(Sandbox):
    """Namespaces and a filter of system calls, with no daemon."""

    name = "bubblewrap"

    def start(self, program: Program) -> Process:
        if sys.platform != "linux":
            raise SandboxFailure("It needs Linux.")
        if program.image:
            raise SandboxFailure("A Docker image needs the Docker sandbox.")
        return BubblewrapProcess(program)

    def allows_spares(self) -> bool:
        return bool((parent := cgroup.parent()) and parent.caps_cpu)  # otherwise each sandbox reserves CPUs

    def remarks(self) -> list[str]:
        if parent := cgroup.parent():
            place = f"a cgroup of version {1 + parent.is_unified} under {parent.folders['memory']}"
            return [f"The kernel caps each sandbox's totals, in {place}."]
        return [NO_CGROUP, cgroup.why_no_parent()]

    def holdings(self, owner: int) -> list[str]:
        return [str(folder) for pid, folder in _cgroup_folders() if pid == owner]

    def reap(self) -> None:
        # If its worker dies in its first millisecond, bubblewrap leaves a child that waits for ever.
        for pid, line in owners.command_lines():
            match = re.match(rf"{title()}(\d+)\0".encode(), line)
            if match and not owners.is_alive(int(match[1])):
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        for pid, folder in _cgroup_folders():
            if not owners.is_alive(pid):
                with suppress(OSError):
                    folder.rmdir()


def _cgroup_folders() -> list[tuple[int, Path]]:
    parent = cgroup.parent()
    return parent.children() if parent else []
