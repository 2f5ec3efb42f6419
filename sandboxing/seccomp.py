"""Compiles filters of system calls, with the system's libseccomp."""

import ctypes
import errno
import os
import tempfile
from collections.abc import Iterable
from functools import cache

from sandboxing import sigkill, syscalls
from sandboxing.contract import SandboxFailure

ALLOW = 0x7FFF0000
NOTIFY = 0x7FC00000
FAIL_WITH_ENOSYS = 0x00050000 | errno.ENOSYS
NOT_EQUAL, MASKED_EQUAL = 1, 7
OPTIMIZE, AS_BINARY_TREE = 8, 2


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def allow_list(*also: syscalls.Conditional) -> bytes:
    """Return the filter as BPF. A call in another architecture's numbering kills the calling thread."""
    calls: tuple[str | syscalls.Conditional, ...] = (*syscalls.ALLOWED, *syscalls.CONDITIONAL, *also)
    return _compile(FAIL_WITH_ENOSYS, [(ALLOW, call) for call in calls])


@cache
def sigkill_filter(*also_reported: syscalls.Conditional) -> sigkill.Filter | None:
    """Return the filter for SigkillMonitor, or None if libseccomp is missing or calls cannot be reported."""
    rules = [(NOTIFY, call) for call in (*syscalls.MAY_CAUSE_SIGKILL, *also_reported)]
    rules += [(FAIL_WITH_ENOSYS, call) for call in syscalls.REFUSED_BY_SIGKILL_FILTER]
    try:
        return sigkill.Filter(syscall_number("seccomp"), _compile(ALLOW, rules))
    except SandboxFailure:
        return None


@cache
def syscall_number(name: str) -> int:
    return int(_library().seccomp_syscall_resolve_name(name.encode()))


def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxFailure("libseccomp is not installed. On Debian or Ubuntu it is libseccomp2.") from None


def _compile(default: int, rules: Iterable[tuple[int, str | syscalls.Conditional]]) -> bytes:
    library = _library()
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(default))

    def add(action: int, name: str, *comparisons: Comparison) -> None:
        number = syscall_number(name)
        if number >= 0:  # no architecture has them all
            array = (Comparison * len(comparisons))(*comparisons)
            _check(library.seccomp_rule_add_array(context, action, number, len(comparisons), array))

    try:
        library.seccomp_attr_set(context, OPTIMIZE, AS_BINARY_TREE)
        for action, call in rules:
            if isinstance(call, str):
                add(action, call)
            else:
                comparisons = [Comparison(call.argument, MASKED_EQUAL, call.mask, call.value)]
                if call.non_null_argument is not None:
                    comparisons.append(Comparison(call.non_null_argument, NOT_EQUAL, 0, 0))
                add(action, call.name, *comparisons)
        with tempfile.TemporaryFile() as file:
            _check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _check(result: int) -> None:
    if result < 0:
        raise SandboxFailure(f"libseccomp could not build the filter: {os.strerror(-result)}.")
