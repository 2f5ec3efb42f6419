"""Builds the bubblewrap command line: all that a program sees is listed here."""

import os
import shutil
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from sandboxing import runtime
from sandboxing.contract import MB, Program, SandboxFailure

NOBODY = 65534
HOME = "/program"
SCRATCH = "/tmp"
LIBRARIES = "/libraries"
SYSTEM_FOLDERS = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64")
SHARED_MEMORY_MB = 16


def command_line(program: Program, files: Mapping[str, int], info_descriptor: int) -> list[str]:
    """`files` gives a descriptor with the content of each of the program's files."""
    environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": LIBRARIES} | runtime.environment(program, SCRATCH)
    return [
        _bwrap(),
        *_isolation(),
        *_runtime_view(),
        *_program_view(program, files),
        *(word for name, value in environment.items() for word in ("--setenv", name, value)),
        *("--info-fd", str(info_descriptor)),
        "--",
        *_become_nobody(),
        # One more than the limit, so that the watcher sees it passed; and one for bubblewrap's own init.
        *("/usr/bin/prlimit", f"--nproc={program.limits.processes + 2}", "--core=0", "--nofile=1024", "--"),
        *runtime.command(program, str(runtime.interpreter())),
    ]


def _bwrap() -> str:
    if path := shutil.which("bwrap"):
        return path
    raise SandboxFailure("bubblewrap is not installed.")


def _isolation() -> Iterator[str]:
    yield from ("--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL")
    yield from ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try")
    yield from ("--unshare-uts", "--hostname", "sandbox")
    if os.geteuid() == 0:
        yield from ("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP")
    else:
        yield from ("--unshare-user", "--disable-userns", "--uid", str(NOBODY), "--gid", str(NOBODY))


def _become_nobody() -> Iterator[str]:
    """Started by root, bubblewrap's `--uid` would still be root outside, so change the real user.

    That happens after the mounts, which may lie under a folder that only root can enter. The user
    namespace then gives this sandbox its own count of processes. It maps nobody, so none can nest in it.
    """
    if os.geteuid() == 0:
        yield from ("/usr/bin/setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
        yield from ("--inh-caps=-all", "--bounding-set=-all", "--", "/usr/bin/unshare", "--user", "--")


@cache
def _runtime_view() -> tuple[str, ...]:
    words: list[str] = []
    bound: list[Path] = []
    for path in (*map(Path, SYSTEM_FOLDERS), *runtime.interpreter_folders(), runtime.interpreter()):
        if path.is_symlink():
            words += ("--symlink", str(path.readlink()), str(path))
        elif path.exists() and not any(path.is_relative_to(folder) for folder in bound):
            words += _bind(path, path)
            bound.append(path)
    for folder in bound:
        for packages in folder.glob("python3*/*-packages"):  # whatever else is installed stays out of sight
            words += ("--tmpfs", str(packages.resolve()), "--remount-ro", str(packages.resolve()))
    return (*words, "--dir", "/etc", "--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache")


def _bind(source: Path, target: Path) -> tuple[str, ...]:
    # Folders that bubblewrap makes unasked are open to their owner alone, who may be root.
    return ("--dir", str(target.parent), "--ro-bind", str(source), str(target))


def _program_view(program: Program, files: Mapping[str, int]) -> Iterator[str]:
    for name, path in runtime.library_paths(program.libraries).items():
        yield from _bind(path, Path(LIBRARIES, name))
    yield from ("--dir", HOME, "--chdir", HOME)
    for name, descriptor in files.items():
        yield from ("--perms", "0555", "--file", str(descriptor), f"{HOME}/{name}")
    yield from ("--proc", "/proc", "--dev", "/dev")
    for folder, size_mb in ((SCRATCH, program.limits.disk_mb), ("/dev/shm", SHARED_MEMORY_MB)):
        yield from ("--perms", "1777", "--size", str(size_mb * MB), "--tmpfs", folder)
    yield from ("--remount-ro", "/dev", "--remount-ro", "/")
