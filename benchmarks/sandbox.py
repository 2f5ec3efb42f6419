"""What it costs to start a sandbox and to talk to it."""

import subprocess
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.figure import Figure
from challenges.warehouse.challenge import Warehouse
from sandboxing import backends, runtime
from sandboxing.channel import Channel
from sandboxing.contract import Program, Sandbox, SandboxFailure

ECHO = "import os\nwhile data := os.read(0, 65536): os.write(1, data)"
PROGRAM = Program(command=("python", "-c", ECHO), libraries=Warehouse.entry.required_libraries())
ROUNDS = 25
TRIPS = 500


def _bare_start() -> float:
    """The same interpreter with the same program and environment, until its first reply."""
    started = time.perf_counter()
    command = [str(runtime.interpreter()), "-S", "-c", ECHO]  # installed packages can slow `site` down
    environment = runtime.environment(PROGRAM, "/nonexistent")
    with subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as child:
        assert child.stdin
        assert child.stdout
        child.stdin.write(b"!")
        child.stdout.read(1)
        return time.perf_counter() - started


def _conversation(sandbox: Sandbox) -> tuple[float, float, float]:
    """Seconds until the first reply, for each later one, and to stop and clean up."""
    moments = [time.perf_counter()]
    with sandbox.start(PROGRAM) as process:
        channel = Channel(process)
        for trips in (1, TRIPS):
            for _ in range(trips):
                channel.send(b"M", bytes(500), time.monotonic() + 30)
                channel.receive(500, time.monotonic() + 30)
            moments.append(time.perf_counter())
    return moments[1] - moments[0], (moments[2] - moments[1]) / TRIPS, time.perf_counter() - moments[2]


def figures() -> Iterator[Figure]:
    for name in backends.TRIED_IN_ORDER:
        try:
            sandbox = backends.choose(name)
        except SandboxFailure as failure:
            print(f"  Not measured: {str(failure).splitlines()[1].strip()}")
            continue
        rounds = [(_bare_start(), *_conversation(sandbox)) for _ in range(ROUNDS)]
        bare, first, trip, stop = (1000 * median(column) for column in zip(*rounds, strict=True))
        target = 2 * bare + 30 if name == "bubblewrap" else None
        yield Figure("a bare interpreter's first reply", bare, "ms")
        yield Figure(f"{name}: first reply, with the warehouse's libraries", first, "ms", at_most=target)
        yield Figure(f"{name}: a round trip of 500 bytes", trip, "ms")
        yield Figure(f"{name}: stopping and cleaning up", stop, "ms")
