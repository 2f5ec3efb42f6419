"""A sandboxed program's surroundings in every backend: folders, environment, interpreter and libraries."""

import csv
import os
import shlex
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from sandboxing.contract import Program, SandboxFailure
from sandboxing.files import Executable

NOBODY = 65534
HOME = "/program"
SCRATCH = "/tmp"
LIBRARIES = "/libraries"
PATH = "/usr/bin:/bin"
OPEN_FILES = 1024
TIME_ZONES = "/usr/share/zoneinfo"
HOSTNAME = "sandbox"
# Ordinary programs look up their user and `localhost`. These files tell nothing about the host.
SYSTEM_FILES = {
    "/etc/passwd": f"root:x:0:0:root:/:/bin/sh\nnobody:x:{NOBODY}:{NOBODY}:nobody:{SCRATCH}:/bin/sh\n",
    "/etc/group": f"root:x:0:\nnogroup:x:{NOBODY}:\n",
    "/etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
    "/etc/protocols": "ip 0 IP\ntcp 6 TCP\nudp 17 UDP\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\nprotocols: files\n",
}
THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def environment(program: Program, scratch: str, root: str = "") -> dict[str, str]:
    """Return the program's whole environment. Nothing is inherited."""
    return {
        "HOME": scratch,
        "TMPDIR": scratch,
        "SANDBOX_ROOT": root,
        "SANDBOX_IMAGE": program.image,
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONNOUSERSITE": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHON_CPU_COUNT": str(program.limits.cpus),  # from Python 3.13
        "NUMBA_CACHE_DIR": f"{scratch}/.numba",
        **dict.fromkeys(THREAD_COUNTS, str(program.limits.cpus)),
        **program.environment,
    }


def python_path(program: Program, *own: str, root: str = "") -> str:
    """Return PYTHONPATH: the program's folders, and then the backend's own."""
    return os.pathsep.join([*(f"{root}{path}" for path in program.python_paths), *own])


def python_shim() -> Executable:
    """Return a script that starts the sandbox's interpreter, for commands that call `python3`."""
    return Executable(f'#!/bin/sh\nexec {shlex.quote(str(interpreter()))} "$@"\n'.encode())


def disks(program: Program) -> dict[str, int]:
    """Return the program's writable folders, the scratch folder first, with their sizes in MB."""
    return dict.fromkeys(filter(None, (SCRATCH, "/dev/shm", program.workspace)), program.limits.disk_mb)


def command(program: Program, python: str) -> list[str]:
    first, *rest = program.command
    return [python if first == "python" else first, *rest]


@cache
def interpreter() -> Path:
    """Return this interpreter's path outside any virtual environment, so that it brings no packages."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@cache
def interpreter_folders() -> tuple[Path, ...]:
    """Return the folders of the standard library and of the interpreter's own shared libraries."""
    prefixes = {"base": sys.base_prefix, "installed_base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {Path(sysconfig.get_path(name, vars=prefixes)).resolve() for name in ("stdlib", "platstdlib")}
    return tuple(sorted({folder.parent for folder in folders}))


@dataclass(frozen=True)
class Library:
    """An installed distribution."""

    name: str
    version: str
    paths: tuple[Path, ...]  # its top-level files and folders


@cache
def libraries(names: tuple[str, ...]) -> tuple[Library, ...]:
    """Return these distributions and all their dependencies on this Python and platform."""
    # Not at the top: the Docker warden imports this module, and has only the standard library.
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    found: dict[str, Library] = {}
    visited: set[tuple[str, str]] = set()
    pending = [(name, "") for name in names]  # each with one of its extras, or none
    while pending:
        name, extra = pending.pop()
        if (name := canonicalize_name(name), extra) in visited:
            continue
        visited.add((name, extra))
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise SandboxFailure(f"Entries may use {name}, but it is not installed beside Podium.") from None
        found[name] = Library(name, distribution.version, _top_level(distribution))
        for required in map(Requirement, distribution.requires or ()):
            if required.marker is None or required.marker.evaluate({"extra": extra}):
                pending += ((required.name, each) for each in ("", *required.extras))
    return tuple(found[name] for name in sorted(found))


def _top_level(distribution: metadata.Distribution) -> tuple[Path, ...]:
    """Return the top-level paths. They include `.dist-info`, since many libraries read their own version."""
    record = csv.reader((distribution.read_text("RECORD") or "").splitlines())
    tops = {row[0].partition("/")[0] for row in record if row} - {"", "..", "__pycache__"}
    wanted = (top for top in sorted(tops) if not top.endswith(".pth"))
    return tuple(Path(str(distribution.locate_file(top))) for top in wanted)
