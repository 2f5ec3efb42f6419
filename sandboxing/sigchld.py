"""Tells whether a program has changed how SIGCHLD is handled.

If a process ignores SIGCHLD, the kernel discards its children's CPU time when they end. Only a cgroup still
counts it. Without one, the CPU time of a program that has changed the handler cannot be trusted.
"""

from pathlib import Path

from sandboxing.syscalls import Conditional

SIGCHLD = 17
SET_HANDLER = Conditional("rt_sigaction", SIGCHLD, non_null_argument=1)


def can_be_reported() -> bool:
    """False if this process catches SIGCHLD.

    `subprocess` would then reset the handler in its child. That call would wait for the thread that answers
    reports, which is waiting for the child.
    """
    caught = Path("/proc/self/status").read_bytes().partition(b"\nSigCgt:")[2].split()[0]
    return not int(caught, 16) & 1 << (SIGCHLD - 1)


class SigchldWatch:
    def __init__(self) -> None:
        self._has_changed = False
        self._is_started = False

    def on_call(self) -> None:
        self._has_changed = self._is_started

    def has_changed(self) -> bool:
        """Since it was first asked, which is after the launcher's shell and before the entry's code."""
        self._is_started = True
        return self._has_changed
