"""Gets a version 2 cgroup that Podium may manage, and prepares it to hold the sandboxes' cgroups.

A cgroup that holds processes cannot limit its children, so its processes first move to a leaf:

    podium-worker.service/      or a container's root, or a scope that systemd starts for Podium
        podium-main/            Podium's own processes
        podium-1234-5f0c9a7e/   one sandbox
"""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path

from sandboxing import systemd

OWN_CGROUPS = Path("/proc/self/cgroup")
LEAF = "podium-main"
REQUIRED_CONTROLLERS = frozenset({"memory", "pids"})
OPTIONAL_CONTROLLERS = frozenset({"cpu"})  # systemd delegates it to users only since version 252
MAX_MOVE_ATTEMPTS = 10
POLL_INTERVAL_SECONDS = 0.005
GET_WRITE_ACCESS = "Start Podium as root. In a container, also use --privileged and --cgroupns=private."


class NotDelegated(Exception):
    """This process can get no cgroup. The message says why, and what to do."""


def own_paths() -> dict[str, str]:
    """Return this process's cgroup in each hierarchy, by controllers. The key for version 2 is empty."""
    fields = (line.split(":", 2) for line in OWN_CGROUPS.read_text().splitlines())
    return {controllers: path.lstrip("/") for _, controllers, path in fields}


def acquire(root: Path) -> tuple[Path, frozenset[str]]:
    """Return the cgroup and its enabled controllers. It is never above this process's service or container.

    This moves the process, so call it before starting children. Raises NotDelegated or OSError.
    """
    folder = _own_folder(root)
    if folder.name == LEAF:
        folder = folder.parent
    elif systemd.is_unit(folder) and not systemd.is_delegated(folder):
        folder = _move_to_new_scope(root, folder)
    if not os.access(folder / "cgroup.subtree_control", os.W_OK):
        raise NotDelegated(f"Podium may not write to {folder}. {GET_WRITE_ACCESS}")
    available = frozenset((folder / "cgroup.controllers").read_text().split())
    if missing := REQUIRED_CONTROLLERS - available:
        raise NotDelegated(f"Enable these cgroup controllers for {folder}: {', '.join(sorted(missing))}.")
    controllers = available & (REQUIRED_CONTROLLERS | OPTIONAL_CONTROLLERS)
    _enable(folder, controllers)
    return folder, controllers


def _own_folder(root: Path) -> Path:
    return root / own_paths().get("", "")


def _move_to_new_scope(root: Path, unit: Path) -> Path:
    # A process that left its service would escape the service's limits. Some terminals are services, though.
    if unit.suffix == ".service" and not _has_terminal():
        raise NotDelegated(f"Add Delegate=yes to {unit.name}.")
    try:
        name = systemd.start_scope(unit)
    except systemd.SystemdError as error:
        fix = "Log in as this user directly, without su or sudo, or start Podium as root."
        raise NotDelegated(f"systemd did not start a scope ({error}). {fix}") from None
    deadline = time.monotonic() + systemd.TIMEOUT_SECONDS
    while (folder := _own_folder(root)).name != name:
        if time.monotonic() > deadline:
            raise NotDelegated(f"systemd did not move Podium to {name}. Its journal has the cause.")
        time.sleep(POLL_INTERVAL_SECONDS)
    return folder


def _has_terminal() -> bool:
    return any(map(os.isatty, range(3)))


def _enable(folder: Path, controllers: frozenset[str]) -> None:
    """Enable the controllers for the folder's children. The kernel says EBUSY while it holds processes."""
    request = " ".join(f"+{name}" for name in sorted(controllers))
    for _ in range(MAX_MOVE_ATTEMPTS):  # a process may fork while the others are moved
        try:
            (folder / "cgroup.subtree_control").write_text(request)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            _move_processes_to_leaf(folder)
        else:
            return
    raise NotDelegated(f"{folder} holds processes that Podium cannot move. Give Podium a cgroup of its own.")


def _move_processes_to_leaf(folder: Path) -> None:
    (folder / LEAF).mkdir(exist_ok=True)
    for pid in (folder / "cgroup.procs").read_text().split():
        with suppress(ProcessLookupError):
            (folder / LEAF / "cgroup.procs").write_text(pid)
