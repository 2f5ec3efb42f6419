"""The contract that every sandbox backend implements, and the values that it takes and returns."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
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
    """Return how long to wait for a program with this time limit before blaming an overloaded host."""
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
    """The resources that a program and all its children may use together."""

    wall_seconds: float = 60  # as on an idle host: time spent waiting for a CPU does not count
    cpu_seconds: float = math.inf  # by default, whatever `cpus` gives in that time
    cpus: int = 1
    memory_mb: int = 512  # files in $TMPDIR count too
    processes: int = 64  # threads count too
    disk_mb: int = 64  # for all writable folders together
    output_mb: int = 64
    kept_mb: int = 64  # total size of the output files that are returned

    def describe(self, limit: Limit) -> str:
        """Return the limit as a phrase, such as "the memory limit of 512 MB"."""
        return {
            Limit.TIME: f"the time limit of {self.wall_seconds:g} s",
            Limit.CPU: f"the CPU time limit of {self.cpu_seconds:g} s",
            Limit.MEMORY: f"the memory limit of {self.memory_mb} MB",
            Limit.PROCESSES: f"the limit of {self.processes} processes and threads",
            Limit.DISK: f"the disk limit of {self.disk_mb} MB",
            Limit.OUTPUT: f"the output limit of {self.output_mb} MB",
        }[limit]


class Gpu(NamedTuple):
    """An NVIDIA GPU of the host."""

    minor: int  # as in /dev/nvidia0
    uuid: str


@dataclass(frozen=True, kw_only=True)
class Program:
    """A command to run in a sandbox, with everything that it may see.

    It starts in a read-only folder that holds `files`, and may write only under `$TMPDIR`. A command that
    begins with "python" gets the sandbox's interpreter, which can import the standard library and the
    installed distributions named in `libraries`. The files under `$TMPDIR` that `outputs` names are returned.
    A name that ends with a slash stands for all the files in that folder.
    The paths in `folders`, `mounts` and `workspace` are absolute, and lie under `$SANDBOX_ROOT`. That is
    empty unless there is no sandbox.

    With `may_start_early`, an idle worker may start the program minutes before it is needed, and with a
    longer `wall_seconds`. It must then print nothing until it gets input.
    """

    command: tuple[str, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    limits: Limits = Limits()
    folders: Mapping[str, Path] = field(default_factory=dict)  # sandbox path: read-only host folder
    workspace: str = ""  # the path of a second writable folder
    toolchain: bool = False  # whether it needs the host's compiler, make and git to work
    mounts: Mapping[str, Path] = field(default_factory=dict)  # as `folders`, but too large to copy each time
    python_paths: tuple[str, ...] = ()  # folders among `mounts` from which Python imports first
    host_paths: tuple[Path, ...] = ()  # installed software, which it sees at the same paths
    image: str = ""  # a Docker image to run in, in place of the host's software
    gpus: tuple[Gpu, ...] = ()
    may_start_early: bool = False

    def __post_init__(self) -> None:
        for name in (*self.files, *(each.removesuffix("/") for each in self.outputs)):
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
    """A sample of a program's CPU use. Comparing two samples separates its own time from waits for a CPU."""

    cpu_seconds: float  # since some moment in the past
    is_busy: bool  # one of its threads is running, or would be if a CPU were free
    is_measured: bool = True
    parallelism: int = 1  # how many of its allowed CPUs it would be using, if they were free; at least 1

    @classmethod
    def unmeasured(cls) -> Self:
        """Return a sample for a backend that cannot measure. All time then counts as the program's own."""
        return cls(time.monotonic(), is_busy=True, is_measured=False)


class Process(ABC):
    """A started program. Deadlines use the `time.monotonic` clock, and missing one raises TimeoutError."""

    @abstractmethod
    def write(self, data: bytes, deadline: float) -> None:
        """Write all of `data` to standard input. May raise BrokenPipeError if the program has ended."""

    def offer(self, data: bytes, deadline: float) -> int:
        """Write as much of `data` as the program accepts by the deadline, and return the byte count.

        A backend whose `write` can wait for the program to read must override this.
        """
        self.write(data, math.inf)
        return len(data)

    def close_input(self) -> None:
        """End standard input, so that the program reads the end of the file. Write nothing afterwards."""
        raise SandboxFailure("This sandbox cannot close a program's input, so it cannot run a dialogue.")

    @abstractmethod
    def read(self, deadline: float) -> bytes:
        """Return the next piece of standard output, or empty bytes at its end."""

    @abstractmethod
    def stop(self, grace_seconds: float = 0) -> Exit:
        """Wait `grace_seconds` for the program to end, kill what is left, and clean up. Safe to repeat.

        Afterwards there is nothing to read, and nothing to write to. The first call raises SandboxFailure if
        the program is known to have been killed from outside.
        """

    def interrupt(self) -> None:  # noqa: B027 (without it, a cancelled run is played to its end)
        """Kill the program, from any thread and without waiting. It must still be stopped."""

    def effort(self) -> Effort:
        """Sample the program's CPU use. This should take well under a millisecond."""
        return Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        """Return `effort`'s CPU seconds, if measured. It runs before each request, so override for speed."""
        return effort.cpu_seconds if (effort := self.effort()).is_measured else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


class Sandbox(ABC):
    """Runs untrusted programs in isolation."""

    name: ClassVar[str]
    isolates: ClassVar[bool] = True
    runs_images: ClassVar[bool] = False
    """Whether it supports `Program.image`."""

    @abstractmethod
    def start(self, program: Program) -> Process:
        """Start the program. It must be stopped by the thread that started it, or die with that thread."""

    def image_id(self, name: str) -> str:
        """Return the digest of the Docker image with this name. Raises SandboxFailure if there is none."""
        raise SandboxFailure(f"The image {name} needs the Docker sandbox.")

    def has_image(self, name: str) -> bool:
        """Return whether it has this Docker image, with no need to download it. May raise SandboxFailure."""
        return False

    def fixed_image(self) -> str:
        """Return the image that this sandbox runs every program in, or "" for the host's software."""
        return ""

    def allows_spares(self) -> bool:
        """Return whether a worker may keep programs waiting, and use and stop them from other threads.

        A waiting program must hold nothing that others need, such as a reserved CPU.
        """
        return False

    def remarks(self) -> list[str]:
        """Return notes for the operator about how the sandbox works on this host."""
        return []

    def holdings(self, owner: int) -> list[str]:
        """Return the host resources, such as containers, that are held for the process with id `owner`."""
        return []

    def reap(self) -> None:  # noqa: B027 (a backend may have nothing to remove)
        """Remove the host resources that are held for processes that have died."""

    def run(self, program: Program) -> tuple[Exit, bytes]:
        """Run the program until it ends, and return its Exit and its standard output."""
        return self.run_with_input(program, b"")

    def run_with_input(self, program: Program, stdin: bytes) -> tuple[Exit, bytes]:
        """Like `run`, with standard input. The program must read all of it before it prints much."""
        deadline = time.monotonic() + max_wall_seconds(program.limits.wall_seconds) + 30
        output = bytearray()
        with self.start(program) as process:
            try:
                with suppress(ConnectionError):  # it has ended, and its Exit says why
                    if stdin:
                        process.write(stdin, deadline)
                while piece := process.read(deadline):
                    output += piece
            except TimeoutError:
                raise SandboxFailure("The sandbox did not stop a program at its time limit.") from None
            return process.stop(grace_seconds=deadline - time.monotonic()), bytes(output)
