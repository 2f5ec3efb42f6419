"""Adds up what a sandbox's processes use, from the sandbox's own /proc, where none of them can hide."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandboxing.activity import OWN_CPU, REAPED_CPU, Activity, stat_fields
from sandboxing.cgroup import Cgroup
from sandboxing.contract import MB, Limit, Limits
from sandboxing.descriptors import read_whole
from sandboxing.watched import Usage

PROC_FIELD = re.compile(rb"\n(Vm(?:RSS|PTE|Swap)|RssFile|Threads|Pss\w*|SwapPss):\s+(\d+)")
MAX_EXACT_SAMPLES = 8
MAX_FILES = 100_000  # empty ones take no disk, but each takes the kernel's memory


@dataclass(frozen=True)
class ProcessStats:
    folder: Path
    threads: int
    memory_bytes: int


class Meter:
    """Measures a sandbox. Process 1 belongs to the backend, so only its reaped children's time counts."""

    def __init__(self, proc: Path, disks: Sequence[Path], limits: Limits, cgroup: Cgroup | None) -> None:
        self._proc = proc
        self._disks = disks
        self._limits = limits
        self._cgroup = cgroup
        self.activity = Activity(proc, cgroup, limits.cpus)

    def measure(self) -> Usage:
        running, ticks = self._processes()
        disks = [os.statvfs(disk) for disk in self._disks]
        stored = sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks)
        memory = stored + sum(process.memory_bytes for process in running)

        exceeded = self._cgroup.exceeded() if self._cgroup else None
        if self._cgroup and (charged := self._cgroup.memory_bytes()) is not None:
            memory = min(memory, charged)  # the kernel has the true total, and enforces the limit on it
        elif (memory := self._exact_memory(memory, stored)) > self._limits.memory_mb * MB:
            exceeded = Limit.MEMORY
        files = sum(disk.f_files - disk.f_ffree for disk in disks)
        if stored >= self._limits.disk_mb * MB or files > MAX_FILES:
            exceeded = Limit.DISK
        elif sum(process.threads for process in running) > self._limits.processes:
            exceeded = Limit.PROCESSES
        exact = self._cgroup.cpu_seconds() if self._cgroup else None
        return Usage(
            cpu_seconds=ticks / os.sysconf("SC_CLK_TCK") if exact is None else exact,
            memory_bytes=memory,
            exceeded=exceeded,
            cpus_wanted=self.activity.cpus_wanted(),
            was_killed_by_host=bool(self._cgroup and self._cgroup.was_killed_by_host()),
        )

    def _exact_memory(self, memory: int, stored: int) -> int:
        """Measure exactly if the quick sum, which counts shared pages several times, is over the limit.

        Measure several times, because a process that is starting a command briefly shows its memory twice.
        """
        for _ in range(MAX_EXACT_SAMPLES):
            if memory <= self._limits.memory_mb * MB:
                break
            time.sleep(0.002)
            shares = [_proportional_memory(process) for process in self._processes()[0]]
            # A scratch file that is mapped shows both on the disk and as shared memory.
            memory = sum(private for private, _ in shares) + max(stored, sum(shared for _, shared in shares))
        return memory

    def _processes(self) -> tuple[list[ProcessStats], int]:
        running, ticks = [], 0
        with suppress(OSError):  # the sandbox has ended
            for pid in sorted(int(each.name) for each in self._proc.iterdir() if each.name.isdigit()):
                with suppress(OSError):  # the process has ended
                    folder = self._proc / str(pid)
                    stat = stat_fields(f"{folder}/stat")
                    ticks += sum(map(int, stat[REAPED_CPU]))
                    if pid != 1:
                        ticks += sum(map(int, stat[OWN_CPU]))
                        running.append(_process_stats(folder))
        return running, ticks


def _process_stats(folder: Path) -> ProcessStats:
    status = _proc_fields(folder / "status")
    if b"VmRSS" not in status:  # its first thread has ended, and only the others show the memory
        for thread in (folder / "task").iterdir():
            with suppress(OSError):
                if b"VmRSS" in (fields := _proc_fields(thread / "status")):
                    folder, status = thread, fields
                    break
    # Pages of the runtime's files are shared with the host and can be dropped, so they are free.
    kilobytes = status.get(b"VmRSS", 0) - status.get(b"RssFile", 0) + status.get(b"VmPTE", 0)
    return ProcessStats(folder, status.get(b"Threads", 1), (kilobytes + status.get(b"VmSwap", 0)) * 1024)


def _proportional_memory(process: ProcessStats) -> tuple[int, int]:
    """Return a process's private and shared bytes, dividing each page among the processes that map it."""
    try:
        shares = _proc_fields(process.folder / "smaps_rollup")
        tables = _proc_fields(process.folder / "status").get(b"VmPTE", 0)
    except OSError:  # charge a process that hides its maps for all its pages, and an ended one for none
        return process.memory_bytes if _holds_memory(process.folder) else 0, 0
    shared = shares.get(b"Pss_Shmem", 0)
    private = shares.get(b"Pss", 0) - shares.get(b"Pss_File", 0) - shared + shares.get(b"SwapPss", 0) + tables
    return private * 1024, shared * 1024


def _holds_memory(folder: Path) -> bool:
    with suppress(OSError):
        return b"VmRSS" in _proc_fields(folder / "status")
    return False


def _proc_fields(path: Path) -> dict[bytes, int]:
    """Return the fields of a /proc file that the meter uses."""
    return {name: int(value) for name, value in PROC_FIELD.findall(read_whole(str(path)))}
