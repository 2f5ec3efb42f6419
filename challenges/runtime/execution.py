"""Runs a challenge's own commands, such as a build, each in a fresh sandbox."""

import shlex
import tempfile
import time
from pathlib import Path

from challenges.contracts.requests import Execute, Executed
from sandboxing import runtime
from sandboxing.contract import Limit, Process, Program, Sandbox, SandboxFailure, max_wall_seconds
from sandboxing.files import Executable, under, write_tree

MAX_STDOUT_BYTES = 1024 * 1024
SPARE_SECONDS = 30
WORK = "work"
# The script prints "!" just before the command starts. Any failure before that byte is the platform's.
LAUNCH_SCRIPT = """
given=$SANDBOX_ROOT/given tools=$1 stdout=$2
shift 2
PATH=$given/bin:$PATH
for tool in $tools; do command -v "$tool" >/dev/null || { echo "There is no $tool." >&2; exit 1; }; done
if [ -d "$given/work" ]; then cp -R "$given/work" "$TMPDIR"; else mkdir "$TMPDIR/work"; fi
cd "$TMPDIR/work"
printf !
exec "$@" <"$given/stdin" >&"$stdout"
"""


def execute(request: Execute, sandbox: Sandbox) -> Executed:
    """Run the command in a fresh sandbox. Raises SandboxFailure if the sandbox cannot start or stop it."""
    python = Executable(f'#!/bin/sh\nexec {shlex.quote(str(runtime.interpreter()))} "$@"\n'.encode())
    given = [("stdin", request.stdin), ("bin/python", python), ("bin/python3", python)]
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
            started = time.monotonic()
            deadline = started + max_wall_seconds(request.limits.wall_seconds) + SPARE_SECONDS
            stdout = _read_all(process, deadline)
            ending = process.stop(grace_seconds=deadline - time.monotonic())
            seconds = time.monotonic() - started if ending.own_seconds is None else ending.own_seconds
    if not stdout and ending.limit in (None, Limit.TIME):
        raise SandboxFailure(f"A command could not be started in the sandbox. {ending.log}")
    outputs = under(WORK, ending.outputs)
    return Executed(ending.code, ending.limit, stdout[1:], ending.log, outputs, seconds)


def _read_all(process: Process, deadline: float) -> bytes:
    kept = bytearray()
    try:
        while piece := process.read(deadline):
            kept += piece[: MAX_STDOUT_BYTES + 1 - len(kept)]
    except TimeoutError:
        raise SandboxFailure("The sandbox did not stop a command at its time limit.") from None
    return bytes(kept)
