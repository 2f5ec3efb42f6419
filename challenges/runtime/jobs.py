"""Runs a `Job`, or a `JobPair`."""

import json
import math
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from challenges.contracts.requests import Executed, Job, JobPair
from challenges.runtime.execution import NOT_STARTED, SPARE_SECONDS, WORK, deadline_for, finish, stopped
from sandboxing import runtime
from sandboxing.contract import Process, Program, Sandbox, SandboxFailure
from sandboxing.files import write_tree

APP = "/app"
MIRROR = Path(__file__).with_name("mirror.py")
POLL_SECONDS = 0.005
MAX_PENDING_BYTES = 1 << 22

# The script prints "!" just before the command starts. Any failure before that byte is the platform's.
LAUNCH_SCRIPT = f"""
given=$SANDBOX_ROOT/given
export APP=$SANDBOX_ROOT{APP}
[ -n "$SANDBOX_IMAGE" ] || PATH=$given/bin:$PATH
[ ! -d "$given/app" ] || cp -R "$given/app/." "$APP"
mkdir "$TMPDIR/{WORK}"
ln -s "$TMPDIR/{WORK}" "$APP/output"
mkdir -p "$APP/$1"
cd "$APP/$1"
[ -z "$3" ] || python3 -I -S "$given/mirror.py" "$3"
printf !
[ -z "$3" ] || exec python3 -I -S "$given/mirror.py" "$3" "$2"
exec sh -c "$2" >&2 </dev/null
"""

Mounts = Mapping[str, Path]  # the folders of a job's datasets, by their paths in it


def run_job(job: Job, sandbox: Sandbox, mounts: Mounts) -> Executed:
    """Raises SandboxFailure if the sandbox cannot start or stop the job."""
    with _launched(job, sandbox, mounts) as (process, _):
        return finish(process, job.limits, 0)


def run_pair(
    pair: JobPair, sandbox: Sandbox, entry_mounts: Mounts, judge_mounts: Mounts
) -> tuple[Executed | None, Executed | None]:
    """Pass on what each job's mirror prints. No folder is really shared, so no link can cross over."""
    started = time.monotonic()
    options = [json.dumps([pair.shared, withheld]) for withheld in ([], pair.withheld)]
    with (
        _launched(pair.entry, sandbox, entry_mounts, options[0]) as (entry, from_entry),
        _launched(pair.judge, sandbox, judge_mounts, options[1]) as (judge, from_judge),
    ):
        forth, back = _Relay(entry, judge, from_entry), _Relay(judge, entry, from_judge)
        played, deadline = None, deadline_for(pair.judge.limits)
        while not back.has_ended:
            if time.monotonic() > deadline:
                raise SandboxFailure("The sandbox did not stop a job at its time limit.")
            forth.step()
            back.step()
            if forth.has_ended and played is None:
                played = stopped(entry, started, SPARE_SECONDS)
                if played.code or played.limit:
                    return played, None
        judged = stopped(judge, started, SPARE_SECONDS)
        return played, judged


class _Relay:
    def __init__(self, source: Process, target: Process, pending: bytes) -> None:
        self._source, self._target, self._pending = source, target, bytearray(pending)
        self.has_ended = False

    def step(self) -> None:
        with suppress(TimeoutError):
            if not self.has_ended and len(self._pending) < MAX_PENDING_BYTES:
                piece = self._source.read(time.monotonic() + POLL_SECONDS)
                self._pending += piece
                self.has_ended = not piece
        try:
            if self._pending:
                del self._pending[: self._target.offer(bytes(self._pending), time.monotonic() + POLL_SECONDS)]
        except BrokenPipeError:
            self._pending.clear()


@contextmanager
def _launched(
    job: Job, sandbox: Sandbox, mounts: Mounts, mirror: str = ""
) -> Iterator[tuple[Process, bytes]]:
    given = [("bin/python", runtime.python_shim()), ("bin/python3", runtime.python_shim())]
    files = [
        *given,
        ("mirror.py", MIRROR.read_bytes()),
        *((f"app/{name}", each) for name, each in job.files.items()),
    ]
    # A mount's parent folders belong to root, so the files beside it could not be copied there.
    placed = {f"/mounts/{index}": folder for index, folder in enumerate(mounts.values())}
    links = "".join(
        f'to="$SANDBOX_ROOT{APP}/{path}"; mkdir -p "${{to%/*}}"; ln -s "$SANDBOX_ROOT{at}" "$to"\n'
        for path, at in zip(mounts, placed, strict=True)
    )
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        program = Program(
            command=("sh", "-ec", links + LAUNCH_SCRIPT, "sh", job.folder, job.command, mirror),
            outputs=(f"{WORK}/",),
            limits=replace(job.limits, output_mb=4 * job.limits.disk_mb) if mirror else job.limits,
            folders={"/given": write_tree(Path(folder, "given"), files)},
            mounts=placed,
            workspace=APP,
            toolchain=True,
        )
        with sandbox.start(program) as process:
            if not (first := process.read(math.inf)):
                ending = process.stop(grace_seconds=SPARE_SECONDS)
                if ending.limit is None:
                    raise SandboxFailure(f"{NOT_STARTED} {ending.log}")
            yield process, first[1:]
