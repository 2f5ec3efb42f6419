"""Compiles the list of allowed system calls for bubblewrap, with the system's libseccomp."""

import ctypes
import errno
import os
import tempfile
from functools import cache

from sandboxing import syscalls
from sandboxing.contract import SandboxFailure

ALLOW = 0x7FFF0000
FAIL_WITH_ENOSYS = 0x00050000 | errno.ENOSYS
MASKED_EQUAL = 7
OPTIMIZE, AS_BINARY_TREE = 8, 2


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def compiled(*also: syscalls.Conditional) -> bytes:
    """The filter as BPF. A call in another architecture's numbering kills the thread that makes it."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxFailure("libseccomp is not installed. On Debian or Ubuntu it is libseccomp2.") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(FAIL_WITH_ENOSYS))

    def allow(name: str, *comparisons: Comparison) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # no architecture has them all
            array = (Comparison * len(comparisons))(*comparisons)
            _checked(library.seccomp_rule_add_array(context, ALLOW, number, len(comparisons), array))

    try:
        library.seccomp_attr_set(context, OPTIMIZE, AS_BINARY_TREE)
        for name in syscalls.ALLOWED:
            allow(name)
        for call in (*syscalls.CONDITIONAL, *also):
            allow(call.name, Comparison(0, MASKED_EQUAL, call.mask, call.value))
        with tempfile.TemporaryFile() as file:
            _checked(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _checked(result: int) -> None:
    if result < 0:
        raise SandboxFailure(f"libseccomp could not build the filter: {os.strerror(-result)}.")
