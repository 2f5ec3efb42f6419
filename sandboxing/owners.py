"""Looks up the worker processes that own sandboxes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


@cache
def namespace() -> int:
    """Return the id of this PID namespace. Process ids are comparable only within one namespace."""
    return Path("/proc/self/ns/pid").stat().st_ino


def command_lines() -> Iterator[tuple[int, bytes]]:
    """Yield the id and the command line of every visible process."""
    for folder in Path("/proc").iterdir():
        with suppress(OSError, ValueError):  # it has ended, or is no process
            yield int(folder.name), (folder / "cmdline").read_bytes()
