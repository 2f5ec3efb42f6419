"""Adds up what a sandbox's processes use, from the sandbox's own /proc, where none of them can hide."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandboxing.activity import OWN_CPU, REAPED_CPU, Activity
from sandboxing.cgroup import Cgroup
from sandboxing.contract import MB, Limit, Limits
from sandboxing.descriptors import read_whole
from sandboxing.watched import Usage

FIGURE = re.compile(rb"\n(Vm(?:RSS|PTE|Swap)|RssFile|Threads|Pss\w*|SwapPss):\s+(\d+)")
CLOSER_LOOKS = 8
MAX_FILES = 100_000  # empty ones take no disk, but each takes the kernel's memory


@dataclass(frozen=True)
class Member:
    """One process of the sandbox."""

    folder: Path
    threads: int
    memory_bytes: int


class Meter:
    """Process 1 is the backend's own, so only the time of the children that it reaped is counted."""

    def __init__(self, proc: Path, disks: Sequence[Path], limits: Limits, cgroup: Cgroup | None) -> None:
        self._proc = proc
        self._disks = disks
        self._limits = limits
        self._cgroup = cgroup
        self.activity = Activity(proc, cgroup, limits.cpus)

    def measure(self) -> Usage:
        members, ticks = self._members()
        disks = [os.statvfs(disk) for disk in self._disks]
        stored = sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks)
        memory = stored + sum(member.memory_bytes for member in members)

        exceeded = self._cgroup.exceeded() if self._cgroup else None
        if self._cgroup and (charged := self._cgroup.memory_bytes()) is not None:
            memory = min(memory, charged)  # the kernel has the true total, and enforces the limit on it
        elif (memory := self._confirmed(memory, stored)) > self._limits.memory_mb * MB:
            exceeded = Limit.MEMORY
        files = sum(disk.f_files - disk.f_ffree for disk in disks)
        if stored >= self._limits.disk_mb * MB or files > MAX_FILES:
            exceeded = Limit.DISK
        elif sum(member.threads for member in members) > self._limits.processes:
            exceeded = Limit.PROCESSES
        exact = self._cgroup.cpu_seconds() if self._cgroup else None
        return Usage(
            cpu_seconds=ticks / os.sysconf("SC_CLK_TCK") if exact is None else exact,
            memory_bytes=memory,
            exceeded=exceeded,
            cpus_wanted=self.activity.cpus_wanted(),
            was_killed_by_host=bool(self._cgroup and self._cgroup.was_killed_by_host()),
        )

    def _confirmed(self, memory: int, stored: int) -> int:
        """The quick sum counts shared pages several times, so look closer before it condemns anyone.

        Look more than once, too: a process that is starting a command shows its memory twice for a moment.
        """
        for _ in range(CLOSER_LOOKS):
            if memory <= self._limits.memory_mb * MB:
                break
            time.sleep(0.002)
            shares = [_fair_share(member) for member in self._members()[0]]
            # A scratch file that is mapped shows both on the disk and as shared memory.
            memory = sum(private for private, _ in shares) + max(stored, sum(shared for _, shared in shares))
        return memory

    def _members(self) -> tuple[list[Member], int]:
        members, ticks = [], 0
        with suppress(OSError):  # the sandbox has ended
            for pid in sorted(int(each.name) for each in self._proc.iterdir() if each.name.isdigit()):
                with suppress(OSError):  # the process has
                    folder = self._proc / str(pid)
                    stat = read_whole(f"{folder}/stat").rpartition(b")")[2].split()
                    ticks += sum(map(int, stat[REAPED_CPU]))
                    if pid != 1:
                        ticks += sum(map(int, stat[OWN_CPU]))
                        members.append(_member(folder))
        return members, ticks


def _member(folder: Path) -> Member:
    status = _figures(folder / "status")
    if b"VmRSS" not in status:  # its first thread has ended, and only the others show the memory
        for thread in (folder / "task").iterdir():
            with suppress(OSError):
                if b"VmRSS" in (figures := _figures(thread / "status")):
                    folder, status = thread, figures
                    break
    # Pages of the runtime's files are shared with the host and can be dropped, so they are free.
    kilobytes = status.get(b"VmRSS", 0) - status.get(b"RssFile", 0) + status.get(b"VmPTE", 0)
    return Member(folder, status.get(b"Threads", 1), (kilobytes + status.get(b"VmSwap", 0)) * 1024)


def _fair_share(member: Member) -> tuple[int, int]:
    """Its part of the private and of the shared memory, with each page divided among those that have it."""
    try:
        shares = _figures(member.folder / "smaps_rollup")
        tables = _figures(member.folder / "status").get(b"VmPTE", 0)
    except OSError:  # one that hides its maps pays for all its pages; one that has ended, for none
        return member.memory_bytes if _holds_memory(member.folder) else 0, 0
    shared = shares.get(b"Pss_Shmem", 0)
    private = shares.get(b"Pss", 0) - shares.get(b"Pss_File", 0) - shared + shares.get(b"SwapPss", 0) + tables
    return private * 1024, shared * 1024


def _holds_memory(folder: Path) -> bool:
    with suppress(OSError):
        return b"VmRSS" in _figures(folder / "status")
    return False


def _figures(path: Path) -> dict[bytes, int]:
    """Those of a /proc file that are used here."""
    return {name: int(figure) for name, figure in FIGURE.findall(read_whole(str(path)))}
