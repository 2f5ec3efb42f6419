"""Adds up what a sandbox's processes use, by reading the sandbox's own /proc from outside."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sandboxing.contract import MB, Limit, Limits
from sandboxing.watched import Usage

# Positions in /proc/PID/stat, counted from the field after the command's name.
CPU_FIELDS = slice(11, 15)  # user and system time, its own and that of its reaped children
THREADS_FIELD = 17
RESIDENT_PAGES_FIELD = 21


class ProcessTree:
    def __init__(self, init_pid: int, limits: Limits) -> None:
        self._proc = Path(f"/proc/{init_pid}/root/proc")
        self._limits = limits

    def measure(self) -> Usage:
        stats = dict(self._stats())
        ticks = sum(int(field) for stat in stats.values() for field in stat[CPU_FIELDS])
        threads = sum(int(stat[THREADS_FIELD]) for stat in stats.values()) - 1  # init is bubblewrap's
        page = os.sysconf("SC_PAGE_SIZE")
        resident = {folder: int(stat[RESIDENT_PAGES_FIELD]) * page for folder, stat in stats.items()}
        memory = sum(resident.values())
        exceeded = None
        if memory > self._limits.memory_mb * MB:
            # That sum counts a page once for each process that shares it. The fair one is slow to read.
            memory = sum(_proportional_bytes(folder, size) for folder, size in resident.items())
        if memory > self._limits.memory_mb * MB:
            exceeded = Limit.MEMORY
        elif threads > self._limits.processes:
            exceeded = Limit.PROCESSES
        return Usage(ticks / os.sysconf("SC_CLK_TCK"), memory, exceeded)

    def _stats(self) -> Iterator[tuple[Path, list[bytes]]]:
        with suppress(OSError):  # the sandbox has ended, or is not set up yet
            if self._proc.stat().st_dev == Path("/proc").stat().st_dev:
                return  # bubblewrap has not left the host's root yet
            for folder in self._proc.iterdir():
                if folder.name.isdigit():
                    with suppress(OSError):
                        yield folder, (folder / "stat").read_bytes().rpartition(b")")[2].split()


def _proportional_bytes(folder: Path, resident: int) -> int:
    try:
        lines = (folder / "smaps_rollup").read_text().splitlines()
    except PermissionError:  # a process that hides its maps pays for all its pages
        return resident
    except OSError:
        return 0
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))


@contextmanager
def confine_to_cpus(count: int) -> Iterator[None]:
    """Processes that this thread starts meanwhile inherit that many of its CPUs."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, random.SystemRandom().sample(sorted(allowed), min(count, len(allowed))))
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
