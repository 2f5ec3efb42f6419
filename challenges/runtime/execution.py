"""Runs commands and programs from start to end, each in a fresh sandbox."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from challenges.contracts.requests import Execute, Executed
from sandboxing import runtime
from sandboxing.contract import MB, Limit, Limits, Process, Program, Sandbox, SandboxFailure, max_wall_seconds
from sandboxing.files import under, write_tree

SPARE_SECONDS = 30
WORK = "work"
NOT_STARTED = "A command could not be started in the sandbox."
# The script prints "!" just before the command starts. Any failure before that byte is the platform's.
LAUNCH_SCRIPT = """
given=$SANDBOX_ROOT/given tools=$1 stdout=$2
shift 2
[ -n "$SANDBOX_IMAGE" ] || PATH=$given/bin:$PATH
for tool in $tools; do command -v "$tool" >/dev/null || { echo "There is no $tool." >&2; exit 1; }; done
if [ -d "$given/work" ]; then cp -R "$given/work" "$TMPDIR"; else mkdir "$TMPDIR/work"; fi
cd "$TMPDIR/work"
[ ! -f "$given/stdin" ] || exec <"$given/stdin"
printf !
exec "$@" >&"$stdout"
"""


def execute(request: Execute, sandbox: Sandbox) -> Executed:
    """Run the command in a fresh sandbox. Raises SandboxFailure if the sandbox cannot start or stop it."""
    with launched(request, sandbox, is_dialogue=False) as (process, printed):
        return finish(process, request.limits, MB, printed)


@contextmanager
def launched(request: Execute, sandbox: Sandbox, *, is_dialogue: bool) -> Iterator[tuple[Process, bytes]]:
    """Start the command, and yield its process and what it has printed so far. Raises SandboxFailure."""
    stdin = None if is_dialogue else request.stdin
    if made := request.program:
        program = made.program(
            sandbox,
            request.limits,
            request.command,
            stdin=stdin,
            files=request.files,
            outputs=request.outputs,
        )
        with sandbox.start(
            replace(program, environment={**program.environment, **request.environment})
        ) as process:
            yield process, b""
        return
    given: list[tuple[str, bytes]] = [
        ("bin/python", runtime.python_shim()),
        ("bin/python3", runtime.python_shim()),
    ]
    given += [] if stdin is None else [("stdin", stdin)]
    given += ((f"{WORK}/{name}", each) for name, each in request.files.items())
    options = (" ".join(request.tools), "2" if request.logs_stdout else "1")
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        program = Program(
            command=("sh", "-ec", LAUNCH_SCRIPT, "sh", *options, *request.command),
            environment=request.environment,
            outputs=tuple(f"{WORK}/{name}" for name in request.outputs),
            limits=request.limits,
            folders={"/given": write_tree(Path(folder, "given"), given)},
            toolchain=True,
        )
        with sandbox.start(program) as process:
            if not (first := _read(process, deadline_for(request.limits))):
                ending = process.stop(grace_seconds=SPARE_SECONDS)
                if ending.limit in (None, Limit.TIME):
                    raise SandboxFailure(f"{NOT_STARTED} {ending.log}")
            yield process, first[1:]


def finish(process: Process, limits: Limits, max_stdout_bytes: int, printed: bytes = b"") -> Executed:
    """Read the process's output until it ends. Raises SandboxFailure."""
    started, deadline, kept = time.monotonic(), deadline_for(limits), bytearray(printed)
    while piece := _read(process, deadline):
        kept += piece[: max_stdout_bytes - len(kept)]
    return stopped(process, started, deadline - time.monotonic(), bytes(kept))


def stopped(process: Process, started: float, grace_seconds: float, stdout: bytes = b"") -> Executed:
    end = process.stop(grace_seconds)
    seconds = time.monotonic() - started if end.own_seconds is None else end.own_seconds
    outputs = under(WORK, end.outputs)
    return Executed(
        end.code, end.limit, stdout, end.log, outputs, seconds, end.cpu_seconds, end.peak_memory_mb
    )


def deadline_for(limits: Limits) -> float:
    return time.monotonic() + max_wall_seconds(limits.wall_seconds) + SPARE_SECONDS


def _read(process: Process, deadline: float) -> bytes:
    try:
        return process.read(deadline)
    except TimeoutError:
        raise SandboxFailure("The sandbox did not stop a command at its time limit.") from None
