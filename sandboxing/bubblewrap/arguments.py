"""Builds the bubblewrap command line: everything that a program can see is listed here."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from sandboxing import runtime, seccomp, syscalls
from sandboxing.contract import MB, Program, SandboxFailure
from sandboxing.runtime import HOME, LIBRARIES, NOBODY, SCRATCH

SYSTEM_FOLDERS = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64")
SYSTEM_DATA = ("/etc/ld.so.cache", "/etc/alternatives", runtime.TIME_ZONES)
TOOLCHAIN_FOLDERS = ("/usr/include", "/usr/libexec", "/usr/share")
GPU_CONTROL_DEVICES = ("/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")
# bubblewrap arranges to die with its worker only late in its set-up, and it treats a dead worker's closed
# --block-fd pipe as the signal to go on. So the program starts only if the worker still answers after set-up.
HANDSHAKE = ("/bin/sh", "-c", 'echo && read -r _ && exec "$@"', "sh")


def options(program: Program, to_fd: Callable[[bytes], int], *, has_cgroup: bool) -> list[str]:
    """Return bwrap's arguments. `to_fd` returns a descriptor from which bwrap can read the given bytes."""
    is_root = os.geteuid() == 0
    # Without a cgroup, the kernel counts a sandbox's processes only if it has a user namespace of its own.
    # For root, that namespace is made last and maps no user, so that no other can be made inside it.
    unshares_late = is_root and not has_cgroup
    allowed = seccomp.allow_list(syscalls.NEW_USER_NAMESPACE) if unshares_late else seccomp.allow_list()
    paths = {"PATH": runtime.PATH, "PYTHONPATH": runtime.python_path(program, LIBRARIES)}
    environment = paths | runtime.environment(program, SCRATCH)
    return [
        *_isolation(is_root),
        *("--seccomp", str(to_fd(allowed))),
        *_own_filesystems(program),  # first, or its /tmp would hide a Python that is installed there
        *_runtime_view(),
        *(_toolchain_view() if program.toolchain else ()),
        *_gpu_view(program),
        *_program_view(program, to_fd),
        *(arg for name, value in environment.items() for arg in ("--setenv", name, value)),
        "--",
        *(_become_nobody() if is_root else ()),
        *(("/usr/bin/unshare", "--user", "--") if unshares_late else ()),
        *("/usr/bin/prlimit", "--core=0", f"--nofile={runtime.OPEN_FILES}"),
        # Two extra: one for bubblewrap's init, and one so that the meter can see the limit exceeded.
        *(() if has_cgroup else (f"--nproc={program.limits.processes + 2}",)),
        "--",
        *HANDSHAKE,
        *runtime.command(program, str(runtime.interpreter())),
    ]


def executable() -> str:
    if path := shutil.which("bwrap"):
        return path
    raise SandboxFailure("bubblewrap is not installed.")


def _isolation(is_root: bool) -> Iterator[str]:
    yield from ("--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL")
    yield from ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try")
    yield from ("--unshare-uts", "--hostname", runtime.HOSTNAME)
    if is_root:
        yield from ("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP")
    else:
        yield from ("--unshare-user", "--disable-userns", "--uid", str(NOBODY), "--gid", str(NOBODY))


def _become_nobody() -> Iterator[str]:
    """Change the real user. If root starts bubblewrap, `--uid` leaves the program root on the host.

    The change comes after the mounts, whose sources may be under a folder that only root can enter.
    """
    yield from ("/usr/bin/setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
    yield from ("--inh-caps=-all", "--bounding-set=-all", "--")


@cache
def _runtime_view() -> tuple[str, ...]:
    args: list[str] = []
    bound: list[Path] = []
    for path in (*map(Path, SYSTEM_FOLDERS), *runtime.interpreter_folders(), runtime.interpreter()):
        if path.is_symlink():
            args += ("--dir", str(path.parent), "--symlink", str(path.readlink()), str(path))
        elif path.exists() and not any(path.is_relative_to(folder) for folder in bound):
            args += _bind(path, path)
            bound.append(path)
    for folder in bound:
        for packages in folder.glob("python3*/*-packages"):  # hide all other installed packages
            args += ("--tmpfs", str(packages.resolve()), "--remount-ro", str(packages.resolve()))
    for each in SYSTEM_DATA:
        args += ("--dir", str(Path(each).parent), "--ro-bind-try", each, each)
    return tuple(args)


@cache
def _toolchain_view() -> tuple[str, ...]:
    folders = (*TOOLCHAIN_FOLDERS, *map(str, Path("/usr").glob("*-linux-*")))  # with any cross-compilers
    return tuple(arg for folder in folders for arg in ("--ro-bind-try", folder, folder))


def _gpu_view(program: Program) -> Iterator[str]:
    """The driver's libraries are among the system's. A GPU whose device is missing cannot be opened."""
    for gpu in program.gpus:
        yield from ("--dev-bind", f"/dev/nvidia{gpu.minor}", f"/dev/nvidia{gpu.minor}")
    for device in GPU_CONTROL_DEVICES if program.gpus else ():
        yield from ("--dev-bind-try", device, device)


def _bind(source: Path, target: Path) -> tuple[str, ...]:
    # Parent folders that bubblewrap creates implicitly are open only to their owner, who may be root.
    return ("--dir", str(target.parent), "--ro-bind", str(source), str(target))


def _own_filesystems(program: Program) -> Iterator[str]:
    yield from ("--proc", "/proc", "--dev", "/dev")
    # Process 1 reports how the program ended, and may belong to the program's user.
    for memory in ("/proc/1/mem", "/proc/1/task/1/mem"):
        yield from ("--ro-bind", "/dev/null", memory)
    for folder, size_mb in runtime.disks(program).items():
        yield from ("--perms", "1777", "--size", str(size_mb * MB), "--tmpfs", folder)


def _program_view(program: Program, to_fd: Callable[[bytes], int]) -> Iterator[str]:
    for library in runtime.libraries(program.libraries):
        for path in library.paths:
            yield from _bind(path, Path(LIBRARIES, path.name))
    for name, text in runtime.SYSTEM_FILES.items():
        yield from ("--perms", "0444", "--file", str(to_fd(text.encode())), name)
    yield from ("--dir", HOME, "--chdir", HOME)
    for name, content in program.files.items():
        yield from ("--perms", "0555", "--file", str(to_fd(content)), f"{HOME}/{name}")
    for target, source in {**program.folders, **program.mounts}.items():
        yield from _bind(source, Path(target))
    for path in program.host_paths:
        if not any(map(path.is_relative_to, SYSTEM_FOLDERS)):
            yield from _bind(path, path)
    yield from ("--remount-ro", "/dev", "--remount-ro", "/")
