"""Tells whether a program could have caused a SIGKILL in its own sandbox. If not, the kill came from outside.

The kernel does not say who sent a SIGKILL. So a seccomp filter reports each system call by which the program
could send one, arrange for one, or exit with the code that stands for one. The call then goes ahead.
"""

import ctypes
import os
import select
import struct
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Handler = Callable[[int, Sequence[int]], None]  # takes the caller's process id, and the call's arguments

# From <linux/prctl.h> and <linux/seccomp.h>
SET_NO_NEW_PRIVS = 38
SET_MODE_FILTER = 1
NEW_LISTENER = 8
TSYNC_ESRCH = 16  # has no effect here, but kernels that are too old to continue a reported call refuse it
NOTIF_RECV, NOTIF_SEND = 0xC0502100, 0xC0182101
NOTIFICATION = struct.Struct("=QI4xi12x6Q")  # its id, the caller, the call's number and its arguments
RESPONSE = struct.Struct("=Q12xI")  # the id, and flags
CONTINUE = 1
INSTRUCTION_BYTES = 8
MAX_CALLERS = 8  # enough to include a process that is not the backend's own


class Filter(NamedTuple):
    """Made by `sandboxing.seccomp.sigkill_filter`."""

    syscall_number: int  # of seccomp(2)
    bpf: bytes


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SigkillMonitor:
    """Records calls that could cause a SIGKILL.

    It has its own thread, because a filter stays on the thread that installs it, and on its children.
    """

    def __init__(self, compiled: Filter | None, handlers: Mapping[int, Handler] | None = None) -> None:
        """`handlers` take any other calls that the filter reports, by their numbers."""
        self._compiled = compiled
        self._handlers = handlers or {}
        self.is_listening = False
        self._callers: set[int] = set()

    def start(self, launch: Callable[[], T], resources: ExitStack) -> T:
        """Call `launch` under the filter. The thread is the process's parent, and ends with `resources`."""
        launched: Future[T] = Future()
        closed, closer = os.pipe()
        thread = threading.Thread(target=self._run, args=(launch, launched, closed), daemon=True)
        resources.callback(os.close, closed)
        resources.callback(os.close, closer)
        thread.start()
        resources.callback(thread.join)
        resources.callback(os.write, closer, b"!")
        return launched.result()

    def caused_no_sigkill(self, *, ignoring: Collection[int] = ()) -> bool:
        """Return whether only `ignoring` made such calls. False if the kernel cannot report calls."""
        return self.is_listening and not self._callers.difference(ignoring)

    def _run(self, launch: Callable[[], T], launched: Future[T], closed: int) -> None:
        with ExitStack() as resources:
            poller = select.poll()
            poller.register(closed, select.POLLIN)
            try:
                if self._compiled and (listener := _install(self._compiled)) >= 0:
                    resources.callback(os.close, listener)
                    poller.register(listener, select.POLLIN)
                    self.is_listening = True
                launched.set_result(launch())
            except BaseException as error:
                launched.set_exception(error)
                return
            while closed not in dict(poller.poll()):
                with suppress(OSError):  # the caller has been killed or interrupted meanwhile
                    self._continue_call(listener)

    def _continue_call(self, listener: int) -> None:
        import fcntl  # not at the top: Windows loads this module to learn that it has no sandbox

        fcntl.ioctl(listener, NOTIF_RECV, notification := bytearray(NOTIFICATION.size))
        call, caller, number, *arguments = NOTIFICATION.unpack(notification)
        if handler := self._handlers.get(number):
            handler(caller, arguments)
        elif len(self._callers) < MAX_CALLERS:
            self._callers.add(caller)
        fcntl.ioctl(listener, NOTIF_SEND, RESPONSE.pack(call, CONTINUE))


def _install(compiled: Filter) -> int:
    """Install the filter and return its listener descriptor, or -1 before Linux 5.7 and under gVisor."""
    libc = ctypes.CDLL(None)
    libc.prctl(*map(ctypes.c_long, (SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
    program = _FilterProgram(len(compiled.bpf) // INSTRUCTION_BYTES, compiled.bpf)
    arguments = (compiled.syscall_number, SET_MODE_FILTER, NEW_LISTENER | TSYNC_ESRCH)
    return int(libc.syscall(*map(ctypes.c_long, arguments), ctypes.byref(program)))
