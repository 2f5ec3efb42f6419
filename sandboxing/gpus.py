"""Finds this machine's NVIDIA GPUs, and lends each to one run at a time."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from sandboxing.contract import Gpu, Process, Program, Sandbox

DRIVER = Path("/proc/driver/nvidia/gpus")
DEVICES = Path("/dev")


@cache
def available() -> tuple[Gpu, ...]:
    """Return the GPUs that this process may use. PODIUM_GPUS narrows them to a list of device numbers."""
    found = []
    for path in DRIVER.glob("*/information"):
        facts = dict(re.findall(r"^([^:\n]+):\s*(.*)$", path.read_text(), re.MULTILINE))
        if (DEVICES / f"nvidia{facts.get('Device Minor')}").exists():
            found.append(Gpu(int(facts["Device Minor"]), facts["GPU UUID"]))
    chosen = os.environ.get("PODIUM_GPUS")
    numbers = (chosen or "").replace(",", " ").split()
    return tuple(sorted(each for each in found if chosen is None or str(each.minor) in numbers))


@contextmanager
def borrowed() -> Iterator[Gpu | None]:
    """Yield a GPU that no other process here has borrowed, or None. A dead process gives it back."""
    for gpu in available():
        import fcntl  # Windows has none, and finds no GPU

        path = Path(tempfile.gettempdir(), f"podium-{gpu.uuid}.lock")
        with suppress(FileExistsError):
            path.touch(0o644, exist_ok=False)
        with path.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield gpu
            return
    yield None


class WithGpu(Sandbox):
    """Gives a GPU to every program that it starts."""

    name = "with-gpu"

    def __init__(self, sandbox: Sandbox, gpu: Gpu) -> None:
        self._sandbox, self._gpu = sandbox, gpu

    def start(self, program: Program) -> Process:
        return self._sandbox.start(replace(program, gpus=(self._gpu,)))

    def image_id(self, name: str) -> str:
        return self._sandbox.image_id(name)
