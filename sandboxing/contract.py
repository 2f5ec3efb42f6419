"""What every sandbox backend offers, and the values that go in and out."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

MB = 1024 * 1024
MAX_SLOWDOWN = 10  # a host that makes a program this many times slower is overloaded
OVERLOAD_SPARE_SECONDS = 60


class SandboxFailure(Exception):
    """The sandbox itself did not work. This is never the fault of the program in it."""


class HostOverloaded(SandboxFailure):
    def __init__(self) -> None:
        super().__init__("The host is overloaded: the program spent nearly all its time waiting for a CPU.")


def max_wall_seconds(own_seconds: float) -> float:
    """How long to wait for a program that is allowed this much of its own time, before blaming the host."""
    return MAX_SLOWDOWN * own_seconds + OVERLOAD_SPARE_SECONDS


class Limit(StrEnum):
    """The limit that stopped a program."""

    TIME = "time"
    CPU = "cpu"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    OUTPUT = "output"


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a program and all its children may use together."""

    wall_seconds: float = 60  # as on an idle host: time spent waiting for a CPU does not count
    cpu_seconds: float = math.inf  # by default, whatever `cpus` gives in that time
    cpus: int = 1
    memory_mb: int = 512  # files in $TMPDIR count too
    processes: int = 64  # threads count too
    disk_mb: int = 64  # all the folders that it may write to, together
    output_mb: int = 64
    kept_mb: int = 64  # of the files that come back

    def describe(self, limit: Limit) -> str:
        """The limit as a phrase, such as "the memory limit of 512 MB"."""
        return {
            Limit.TIME: f"the time limit of {self.wall_seconds:g} s",
            Limit.CPU: f"the CPU time limit of {self.cpu_seconds:g} s",
            Limit.MEMORY: f"the memory limit of {self.memory_mb} MB",
            Limit.PROCESSES: f"the limit of {self.processes} processes and threads",
            Limit.DISK: f"the disk limit of {self.disk_mb} MB",
            Limit.OUTPUT: f"the output limit of {self.output_mb} MB",
        }[limit]


@dataclass(frozen=True, kw_only=True)
class Program:
    """A command and all that it may see.

    It starts in a read-only folder that holds `files`, and may write only under `$TMPDIR`. A command that
    begins with "python" gets the sandbox's interpreter, which can import the standard library and the
    installed distributions named in `libraries`. The files under `$TMPDIR` that `outputs` names come back.

    The places in `folders` and `workspace` are absolute, and lie under `$SANDBOX_ROOT`. That is empty unless
    there is no sandbox.
    """

    command: tuple[str, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    limits: Limits = Limits()
    folders: Mapping[str, Path] = field(default_factory=dict)  # by place: the host's, shown read-only
    workspace: str = ""  # the place of a second folder that it may write to
    toolchain: bool = False  # whether it needs the host's compiler, make and git to work

    def __post_init__(self) -> None:
        for name in (*self.files, *self.outputs):
            if {"", ".", ".."}.intersection(name.split("/")):
                raise ValueError(f"{name!r} is not a plain relative path.")


@dataclass(frozen=True, kw_only=True)
class Exit:
    """How a program ended."""

    code: int  # 128 + n after signal n
    limit: Limit | None
    log: str  # standard error; the middle of a long one is left out
    cpu_seconds: float
    peak_memory_mb: float
    own_seconds: float | None = None  # what counted towards `Limits.wall_seconds`, if that was measured
    outputs: Mapping[str, bytes] = field(default_factory=dict)  # only those that are ordinary files


class Effort(NamedTuple):
    """How hard a program works. Two of these tell its own time from the time that it waited for a CPU."""

    cpu_seconds: float  # since some moment in the past
    is_busy: bool  # one of its threads is running, or would be if a CPU were free
    is_measured: bool = True
    parallelism: int = 1  # how many of its allowed CPUs it would be using, if they were free; at least 1

    @classmethod
    def unmeasured(cls) -> Self:
        """Where nothing can be measured, all time counts as the program's own."""
        return cls(time.monotonic(), is_busy=True, is_measured=False)


class Process(ABC):
    """A started program. Deadlines are on the `time.monotonic` clock, and missing one is a TimeoutError."""

    @abstractmethod
    def write(self, data: bytes, deadline: float) -> None:
        """Pass all of `data` to standard input. May raise BrokenPipeError if nobody is left to read it."""

    def offer(self, data: bytes, deadline: float) -> int:
        """Pass on as much of `data` as is taken by the deadline, and say how much that was.

        A backend whose `write` can wait for the program to read must override this.
        """
        self.write(data, math.inf)
        return len(data)

    @abstractmethod
    def read(self, deadline: float) -> bytes:
        """Return the next piece of standard output, or nothing at its end."""

    @abstractmethod
    def stop(self, grace_seconds: float = 0) -> Exit:
        """Give the program that long to end, kill all that is left of it, and clean up. May be repeated.

        Afterwards there is nothing to read, and nobody to write to. The first call raises SandboxFailure if
        the program is known to have been killed from outside.
        """

    def interrupt(self) -> None:  # noqa: B027 (without it, a cancelled run is played to its end)
        """Kill the program, from any thread and without waiting. It must still be stopped."""

    def effort(self) -> Effort:
        """One look, which should take well under a millisecond."""
        return Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        """Those of `effort`, if measured. Override it to be quicker: it is called before every question."""
        return effort.cpu_seconds if (effort := self.effort()).is_measured else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


class Sandbox(ABC):
    """A way to run programs that nobody trusts."""

    name: ClassVar[str]
    isolates: ClassVar[bool] = True

    @abstractmethod
    def start(self, program: Program) -> Process:
        """Start the program. It must be stopped by the thread that started it, or die with that thread."""

    def remarks(self) -> list[str]:
        """What an operator should know about how it works on this host."""
        return []

    def holdings(self, owner: int) -> list[str]:
        """What it holds on the host for the process with this id, such as containers."""
        return []

    def reap(self) -> None:  # noqa: B027 (a backend may have nothing to remove)
        """Remove what it holds for processes that have died."""

    def run(self, program: Program) -> tuple[Exit, bytes]:
        """Run the program to its end, and return that with its standard output."""
        deadline = time.monotonic() + max_wall_seconds(program.limits.wall_seconds) + 30
        output = bytearray()
        with self.start(program) as process:
            try:
                while piece := process.read(deadline):
                    output += piece
            except TimeoutError:
                raise SandboxFailure("The sandbox did not stop a program at its time limit.") from None
            return process.stop(grace_seconds=deadline - time.monotonic()), bytes(output)
