"""The processes that start sandboxes, and whether they are still there."""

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
    """Where a process id means the same as it does here."""
    return Path("/proc/self/ns/pid").stat().st_ino


def command_lines() -> Iterator[tuple[int, bytes]]:
    """Of every process in sight, with its id."""
    for folder in Path("/proc").iterdir():
        with suppress(OSError, ValueError):  # it has ended, or is no process
            yield int(folder.name), (folder / "cmdline").read_bytes()
