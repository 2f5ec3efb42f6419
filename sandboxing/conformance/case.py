"""The Case class, and the helpers that cases share."""

import json
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from sandboxing.contract import Exit, Limit, Limits, Process, Program, Sandbox

PATIENCE_SECONDS = 30
_USE_STOCK_BACKEND = "Use the distribution's own bubblewrap or Docker, with no wrapper around it."
_REPORT_BUG = "This is a bug in the backend. Please report it."


class Breach(AssertionError):
    """The sandbox did not do what the contract says."""


class Protection(Enum):
    """What a case protects, and what to do on a host where it does not hold."""

    RUNTIME = "Programs start and talk", "Check that Python and its libraries are readable by every user."
    NETWORK = "No network", "Allow network namespaces: sysctl user.max_net_namespaces must not be 0."
    FILES = "No host files", "Keep data out of /usr/lib, /usr/bin and Python's folder, which entries read."
    SECRETS = "Nothing inherited", _USE_STOCK_BACKEND
    USER = "No privileges", _USE_STOCK_BACKEND
    SYSCALLS = "System calls filtered", "Use a kernel with seccomp. gVisor needs its flag --oci-seccomp."
    MEMORY = "Memory capped", "Enable the kernel's memory cgroup, and mount /proc without hidepid."
    CPU = "CPU capped", "Enable the kernel's cpu cgroup. (gVisor counts waiting for a CPU as using it.)"
    PROCESSES = "Processes capped", "Enable the kernel's pids cgroup, or use Linux 5.14 or later."
    DISK = "Disk capped", "Use bubblewrap 0.8 or later, or a Docker runtime that limits the size of a tmpfs."
    OUTPUT = "Output capped", _REPORT_BUG
    TIME = "Time capped", "Check that the host is not overloaded, and try again."
    RESULTS = "Files come back safely", _REPORT_BUG
    CLEANUP = "Nothing left behind", "Check that the host is not overloaded and that the engine answers."

    def __init__(self, title: str, fix: str) -> None:
        self.title = title
        self.fix = fix


@dataclass(frozen=True)
class Case:
    name: str
    protection: Protection
    is_essential: bool  # quick, and reliable even on a busy host
    run: Callable[[Sandbox], None]
    """Runs the case. Raises Breach if it fails, or SandboxFailure if the sandbox does not work at all."""

    def __str__(self) -> str:
        return self.name


def case(protection: Protection, *, essential: bool = False) -> Callable[[Callable[[Sandbox], None]], Case]:
    return lambda run: Case(run.__name__, protection, essential, run)


def expect(condition: object, breach: str) -> None:
    if not condition:
        raise Breach(breach)


def python(source: str, *arguments: object, limits: Limits | None = None, **options: Any) -> Program:
    """Return a program that runs this source, with json, os, signal, sys and time imported."""
    script = f"import json, os, signal, sys, time\n{textwrap.dedent(source)}".encode()
    return Program(
        command=("python", "main.py", *map(str, arguments)),
        files={"main.py": script, **options.pop("files", {})},
        limits=limits or Limits(wall_seconds=PATIENCE_SECONDS),
        **options,
    )


def finished(sandbox: Sandbox, program: Program) -> tuple[Exit, bytes]:
    """Run a program and require a clean exit, so that a probe that never ran cannot pass."""
    exited, output = sandbox.run(program)
    if (exited.code, exited.limit) != (0, None):
        raise Breach(f"The probe ended with {exited.limit or exited.code}: {exited.log}")
    return exited, output


def probe(sandbox: Sandbox, source: str, *arguments: object, **options: Any) -> Any:
    """Run the source, and return the value of its variable `found`."""
    program = python(f"{textwrap.dedent(source)}\nprint(json.dumps(found))", *arguments, **options)
    return json.loads(finished(sandbox, program)[1] or "null")


def stopped_by(limit: Limit, sandbox: Sandbox, source: str, **limits: Any) -> tuple[Exit, bytes]:
    limits.setdefault("wall_seconds", PATIENCE_SECONDS)
    exited, output = sandbox.run(python(source, limits=Limits(**limits)))
    if exited.limit is not limit:
        raise Breach(f"The verdict named {exited.limit or 'no limit'}, not {limit}. {exited.log[:300]}")
    return exited, output


def soon(seconds: float = PATIENCE_SECONDS) -> float:
    return time.monotonic() + seconds


def await_ready(process: Process) -> None:
    """Wait for a program's first output."""
    expect(process.read(soon()), "The probe did not start.")
