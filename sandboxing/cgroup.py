"""Control groups, version 1 or 2: the only way for the kernel to cap the total use of many processes."""

import errno
import os
import re
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from sandboxing import delegation
from sandboxing.contract import MB, Limit, Limits
from sandboxing.descriptors import read_whole

ROOT = Path("/sys/fs/cgroup")
CONTROLLERS = ("memory", "pids", "cpu", "cpuacct")
CPU_PERIOD_MICROSECONDS = 100_000
MEMORY_SLACK_MB = 8  # for the kernel's own bookkeeping, which it charges to the group


@dataclass(frozen=True)
class Cgroup:
    folders: Mapping[str, Path]  # by controller; in version 2 they are all the same folder
    is_unified: bool

    @classmethod
    def of_this_container(cls) -> Self:
        """Return the cgroup of the current container, which sees it at the root."""
        is_unified = (ROOT / "cgroup.controllers").exists()
        return cls({name: ROOT if is_unified else ROOT / name for name in CONTROLLERS}, is_unified)

    @property
    def caps_cpu(self) -> bool:
        return "cpu" in self.folders

    def create(self, limits: Limits) -> Self:
        """Create a child group, named after the current process, with these limits. Raises OSError."""
        name = f"podium-{os.getpid()}-{secrets.token_hex(4)}"
        group = type(self)({key: folder / name for key, folder in self.folders.items()}, self.is_unified)
        try:
            for folder in set(group.folders.values()):
                folder.mkdir()
            group._apply_limits(limits)
        except OSError:
            group.remove()
            raise
        return group

    def prepare_to_add(self) -> None:
        """Make an `add` in the next few milliseconds quick, by moving this process to where it is already.

        The kernel delays the first move after a pause by about 10 ms. A thread waits for that meanwhile.
        """

        def move_nowhere() -> None:
            with suppress(OSError, KeyError):
                paths = delegation.own_paths()
                own = ROOT / paths[""] if self.is_unified else ROOT / "pids" / paths["pids"]
                (own / "cgroup.procs").write_text(str(os.getpid()))

        threading.Thread(target=move_nowhere, daemon=True).start()

    def add(self, pid: int) -> None:
        for folder in set(self.folders.values()):
            (folder / "cgroup.procs").write_text(str(pid))

    def remove(self) -> None:
        for folder in set(self.folders.values()):
            with suppress(OSError):  # if it is still in use, a later `reap` removes it
                folder.rmdir()

    def children(self) -> list[tuple[int, Path]]:
        """Return the folders that `create` made, each with the id of the process that made it."""
        folders = (child for folder in set(self.folders.values()) for child in folder.glob("podium-*"))
        return [(int(named[1]), each) for each in folders if (named := re.match(r"podium-(\d+)-", each.name))]

    def exceeded(self) -> Limit | None:
        if self._oom_kills() and self._reached_memory_limit():
            return Limit.MEMORY
        return Limit.PROCESSES if self._read("pids", "pids.events", "max ") else None

    def was_killed_by_host(self) -> bool:
        """Return whether the OOM killer killed a process although the group was within its own limit."""
        return bool(self._oom_kills()) and not self._reached_memory_limit()

    def _reached_memory_limit(self) -> bool:
        if self.is_unified:
            return self._read("memory", "memory.events", "oom ") != 0
        names = ("memory.max_usage_in_bytes", "memory.memsw.max_usage_in_bytes")
        peaks = (self._read("memory", name, "") for name in names)
        limit = self._read("memory", "memory.limit_in_bytes", "") or 0
        return max(filter(None, peaks), default=limit) >= limit - MB

    def memory_bytes(self) -> int | None:
        """Return the memory in use, or None if cgroups are emulated and enforce nothing, as in gVisor."""
        if self._oom_kills() is None:
            return None
        return self._read("memory", "memory.current" if self.is_unified else "memory.usage_in_bytes", "")

    def peak_memory_bytes(self) -> int:
        """Return the most memory used so far, without cached files. It is 0 if the kernel does not say."""
        if self.is_unified:
            peak, cache = (
                self._read("memory", "memory.peak", ""),
                self._read("memory", "memory.stat", "file "),
            )
        else:
            peak = self._read("memory", "memory.max_usage_in_bytes", "")
            cache = self._read("memory", "memory.stat", "cache ")
        return max(0, (peak or 0) - (cache or 0))

    def _oom_kills(self) -> int | None:
        name = "memory.events" if self.is_unified else "memory.oom_control"
        return self._read("memory", name, "oom_kill ")

    def cpu_seconds(self) -> float | None:
        if self.is_unified:
            used = self._read("memory", "cpu.stat", "usage_usec ")  # it exists without the cpu controller
            return used and used / 1e6
        used = self._read("cpuacct", "cpuacct.usage", "")
        return used and used / 1e9

    def _apply_limits(self, limits: Limits) -> None:
        memory, quota = (limits.memory_mb + MEMORY_SLACK_MB) * MB, limits.cpus * CPU_PERIOD_MICROSECONDS
        self._set("memory", "memory.max" if self.is_unified else "memory.limit_in_bytes", memory)
        self._set("pids", "pids.max", limits.processes + 1)  # plus the backend's own process
        with suppress(FileNotFoundError):  # a kernel without swap accounting has no such file
            if self.is_unified:
                self._set("memory", "memory.swap.max", 0)
            else:
                self._set("memory", "memory.memsw.limit_in_bytes", memory)
        if self.caps_cpu:
            try:
                self._set("cpu", "cpu.max" if self.is_unified else "cpu.cfs_quota_us", quota)
            except OSError as error:
                if error.errno != errno.EINVAL:  # version 1 gives EINVAL if a parent's cap is lower
                    raise

    def _set(self, controller: str, name: str, value: int) -> None:
        with (self.folders[controller] / name).open("r+") as file:
            file.write(str(value))

    def _read(self, controller: str, name: str, label: str) -> int | None:
        with suppress(OSError, KeyError):
            for line in read_whole(f"{self.folders[controller]}/{name}").decode().splitlines():
                if line.startswith(label) and (count := line[len(label) :]).isdigit():
                    return int(count)
        return None


def parent() -> Cgroup | None:
    """Return the group in which this process may create groups that cap memory and processes, if any."""
    found = _parent_or_reason(os.geteuid())
    return found if isinstance(found, Cgroup) else None


def why_no_parent() -> str:
    """Return why `parent` is None, and what to do about it."""
    found = _parent_or_reason(os.geteuid())
    return found if isinstance(found, str) else ""


@cache
def _parent_or_reason(user: int) -> Cgroup | str:
    try:
        found = _find_v2() if (ROOT / "cgroup.controllers").exists() else _find_v1()
        found.create(Limits()).remove()
    except delegation.NotDelegated as reason:
        return str(reason)
    except OSError as error:
        return f"Creating a cgroup failed: {error}."
    return found


def _find_v1() -> Cgroup:
    folders = {
        controller: (ROOT / controller / path).resolve()
        for mounted_together, path in delegation.own_paths().items()
        for controller in mounted_together.split(",")
        if controller in CONTROLLERS
    }
    writable = {name: folder for name, folder in folders.items() if os.access(folder, os.W_OK)}
    if not writable.keys() >= delegation.REQUIRED_CONTROLLERS:
        raise delegation.NotDelegated(f"Podium may not make version 1 cgroups. {delegation.GET_WRITE_ACCESS}")
    return Cgroup(writable, False)


def _find_v2() -> Cgroup:
    folder, controllers = delegation.acquire(ROOT)
    return Cgroup(dict.fromkeys(controllers, folder), True)
