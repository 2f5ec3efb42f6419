"""Nothing outlives a sandbox, or the worker that started it."""

import os
import pickle
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sandboxing import owners
from sandboxing.conformance.case import Protection, await_ready, case, expect, finished, probe, python, soon
from sandboxing.contract import Sandbox

LINGER_SECONDS = 12  # then whatever was left behind ends by itself
GONE_SECONDS = 8
DETACH = f"""
    if not os.fork():
        os.setsid()
        if not os.fork():
            os.write(1, b"!")
            os.closerange(0, 3)
            time.sleep({LINGER_SECONDS})
        os._exit(0)
    os.read(0, 1)
"""
WORKER = """
import pickle, sys, time
sys.path[:] = pickle.load(sys.stdin.buffer)
sandbox, program = pickle.load(sys.stdin.buffer)
process = sandbox.start(program)
print(process.read(time.monotonic() + 30).decode(), flush=True)
time.sleep(60)
"""


def _traces(sandbox: Sandbox, marker: str, owner: int) -> list[str]:
    return sandbox.holdings(owner) + _processes(marker)


def _processes(marker: str) -> list[str]:
    """Return the host's processes that have the marker among their arguments."""
    return [f"process {pid}" for pid, line in owners.command_lines() if marker.encode() in line]


def _expect_gone(traces: Callable[[], list[str]]) -> None:
    deadline = soon(GONE_SECONDS)
    while (left := traces()) and time.monotonic() < deadline:
        time.sleep(0.05)
    expect(not left, f"Left behind: {left}.")


@case(Protection.CLEANUP, essential=True)
def a_detached_child_dies_when_the_program_is_stopped(sandbox: Sandbox) -> None:
    marker, earlier = secrets.token_hex(16), sandbox.holdings(os.getpid())

    def traces() -> list[str]:
        return [each for each in _traces(sandbox, marker, os.getpid()) if each not in earlier]

    with sandbox.start(python(DETACH, marker)) as process:
        await_ready(process)
        expect(traces(), "The sandbox shows neither processes nor holdings.")
    _expect_gone(traces)


@case(Protection.CLEANUP)
def a_child_cannot_keep_a_finished_program_alive(sandbox: Sandbox) -> None:
    source = """
        if os.fork():
            print("parent")
        else:
            os.setsid()
            time.sleep(2)
            print("child")
    """
    expect(finished(sandbox, python(source))[1] == b"parent\n", "A child ran on after the program had ended.")


@case(Protection.CLEANUP)
def the_worker_dying_ends_the_program(sandbox: Sandbox) -> None:
    marker = secrets.token_hex(16)
    program = python(f"{DETACH}    time.sleep({LINGER_SECONDS})", marker)
    command = [sys.executable, "-c", WORKER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        try:
            assert worker.stdin
            assert worker.stdout
            worker.stdin.write(pickle.dumps(sys.path) + pickle.dumps((sandbox, program)))
            worker.stdin.flush()
            expect(worker.stdout.readline() == b"!\n", "The probe did not start.")
            expect(_traces(sandbox, marker, worker.pid), "The sandbox shows neither processes nor holdings.")
        finally:
            worker.kill()

    def after_reaping() -> list[str]:
        sandbox.reap()
        return _traces(sandbox, marker, worker.pid)

    _expect_gone(lambda: _processes(marker))  # they must end without any reaping
    _expect_gone(after_reaping)


@case(Protection.CLEANUP)
def the_next_program_finds_no_files_of_the_last(sandbox: Sandbox) -> None:
    source = """
        path = os.path.join(os.environ["TMPDIR"], "note")
        found = os.path.exists(path)
        open(path, "w").close()
    """
    expect([probe(sandbox, source), probe(sandbox, source)] == [False, False], "A file outlived its program.")


@case(Protection.CLEANUP)
def the_worker_keeps_no_descriptor(sandbox: Sandbox) -> None:
    def open_after_a_run() -> int:
        finished(sandbox, python("pass"))
        return len(list(Path("/proc/self/fd").iterdir()))

    counts = [open_after_a_run() for _ in range(4)]
    expect(counts[-1] <= counts[1], f"The worker's open descriptors grew: {counts}.")
