"""Samples whether a sandbox's threads are running, quickly enough for clocks that count milliseconds."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from sandboxing.cgroup import Cgroup
from sandboxing.contract import Effort
from sandboxing.descriptors import read_whole

RUNNABLE, ZOMBIE = b"R", b"Z"
# Positions in /proc/PID/stat, counted from the field after the command's name.
OWN_CPU = slice(11, 13)
REAPED_CPU = slice(13, 15)
WAIT_STATUS = 49


class Activity:
    """Reads the sandbox's own /proc. Process 1 belongs to the backend, not to the program."""

    def __init__(self, proc: Path, cgroup: Cgroup | None, cpus: int) -> None:
        self._proc = str(proc)
        self._cpus = cpus
        self._cgroup = cgroup if cgroup and cgroup.cpu_seconds() is not None else None
        self._threads: dict[str, int] = {}  # each thread's CPU nanoseconds at the last sample
        self._nanoseconds = 0

    def effort(self) -> Effort:
        wanted = self.cpus_wanted()
        return Effort(self.cpu_seconds(), is_busy=wanted > 0, parallelism=max(1, wanted))

    def cpus_wanted(self) -> int:
        """Return the number of runnable threads, up to the CPU limit."""
        runnable = 0
        for thread in self._thread_folders():
            with suppress(OSError, IndexError):  # the thread has ended
                runnable += stat_fields(f"{thread}/stat")[0] == RUNNABLE
            if runnable == self._cpus:
                break
        return runnable

    def has_killed_process(self) -> bool:
        """Return whether a process has died of SIGKILL and has not been reaped yet."""
        for pid in _numeric_entries(self._proc):
            with suppress(OSError, IndexError):
                stat = stat_fields(f"{self._proc}/{pid}/stat")
                if stat[0] == ZOMBIE and int(stat[WAIT_STATUS]) == signal.SIGKILL:
                    return True
        return False

    def cpu_seconds(self) -> float:
        exact = self._cgroup.cpu_seconds() if self._cgroup else None
        return max(self._sampled_cpu_seconds(), self._tick_cpu_seconds()) if exact is None else exact

    def _thread_folders(self) -> list[str]:
        folders = (f"{self._proc}/{pid}/task" for pid in _numeric_entries(self._proc) if pid != "1")
        return [f"{folder}/{thread}" for folder in folders for thread in _numeric_entries(folder)]

    def _sampled_cpu_seconds(self) -> float:
        """Return CPU seconds precisely, but miss any thread that starts and ends between two samples."""
        earlier, self._threads = self._threads, {}
        for thread in self._thread_folders():
            with suppress(OSError, IndexError):
                self._threads[thread] = ran = int(read_whole(f"{thread}/schedstat").split()[0])
                self._nanoseconds += max(0, ran - earlier.get(thread, 0))
        return self._nanoseconds / 1e9

    def _tick_cpu_seconds(self) -> float:
        """Return CPU seconds for all threads, but rounded down to the kernel's ticks of 10 ms."""
        ticks = 0
        for pid in _numeric_entries(self._proc):
            with suppress(OSError):
                stat = stat_fields(f"{self._proc}/{pid}/stat")
                ticks += sum(map(int, stat[REAPED_CPU] + ([] if pid == "1" else stat[OWN_CPU])))
        return ticks / os.sysconf("SC_CLK_TCK")


def _numeric_entries(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.isdigit()]  # noqa: PTH208 (3x as fast)
    except OSError:
        return []


def stat_fields(stat: str) -> list[bytes]:
    return read_whole(stat).rpartition(b")")[2].split()
