"""Tells whether a program may have made the kernel discard its children's CPU time.

The kernel does that if their parent ignores SIGCHLD, and only a cgroup still counts the time.
"""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from sandboxing.syscalls import Conditional

SIGCHLD, SIG_IGN, SA_NOCLDWAIT = 17, 1, 2
SET_HANDLER = Conditional("rt_sigaction", SIGCHLD, non_null_argument=1)
ACTION = struct.Struct("@PL")  # the start of the kernel's struct sigaction: the handler, and flags


def can_be_reported() -> bool:
    """Return whether SIGCHLD handlers can be watched. They cannot if this process catches SIGCHLD.

    `subprocess` would then reset the handler in its child. That call would wait for the thread that answers
    reports, which is waiting for the child.
    """
    caught = Path("/proc/self/status").read_bytes().partition(b"\nSigCgt:")[2].split()[0]
    return not int(caught, 16) & 1 << (SIGCHLD - 1)


class SigchldWatch:
    """Watches for calls that set a SIGCHLD handler.

    Any new handler counts, because a program can change the action after it has been read here.
    Shells and make set a handler too. So for a program that needs those, the action is read and trusted.
    """

    def __init__(self, *, allows_handlers: bool) -> None:
        self._allows_handlers = allows_handlers
        self._is_started = self._may_discard = False

    def on_call(self, caller: int, arguments: Sequence[int]) -> None:
        if self._is_started and not (self._allows_handlers and _keeps_children(caller, arguments[1])):
            self._may_discard = True

    def may_discard(self) -> bool:
        """Return whether CPU time may have been discarded since the first call of this method.

        The first call comes after the launcher's shell and before the entry's code.
        """
        self._is_started = True
        return self._may_discard


def _keeps_children(pid: int, action_address: int) -> bool:
    try:
        with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
            handler, flags = ACTION.unpack(os.pread(memory.fileno(), ACTION.size, action_address))
    except (OSError, OverflowError, struct.error):
        return False
    return bool(handler != SIG_IGN and not flags & SA_NOCLDWAIT)
