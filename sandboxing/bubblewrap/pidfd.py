"""Descriptors that stand for a process, so that a reused process id is never signalled by mistake.

These call the kernel directly, because many Pythons from conda and uv are built without `os.pidfd_open`.
"""

import ctypes
import os
import signal

PIDFD_SEND_SIGNAL, PIDFD_OPEN = 424, 434  # the same on every current architecture


def open_process(pid: int) -> int:
    return _syscall(PIDFD_OPEN, pid, 0)


def kill(descriptor: int) -> None:
    _syscall(PIDFD_SEND_SIGNAL, descriptor, signal.SIGKILL, 0, 0)


def _syscall(*arguments: int) -> int:
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
