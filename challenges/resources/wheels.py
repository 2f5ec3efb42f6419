"""Finds the wheels of pinned packages: in folders, or else in an index. None of their code is run."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from packaging.tags import sys_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from challenges.contracts.faults import EntryRejected, ServiceFailure
from challenges.resources.lock import Pin
from sandboxing.contract import MB

SOURCE = "PODIUM_WHEELS"
POLL_INTERVAL_SECONDS = 0.1
MAX_TOOL_MEMORY = 2048 * MB
# For `python -c`. Its arguments are a module to run, a file size limit and a memory limit.
RUN_WITH_LIMITS = """
import resource, runpy, sys
_, module, file_bytes, memory_bytes, *sys.argv[1:] = sys.argv
resource.setrlimit(resource.RLIMIT_FSIZE, (int(file_bytes),) * 2)
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (int(memory_bytes),) * 2)
runpy.run_module(module, run_name="__main__")
"""
INDEX_ERROR = re.compile(
    r"Could not fetch URL \S+ (?!404).*|Retrying \(.*|.*(Connection|Timeout|HTTP )[Ee]rror.*"
)


def source() -> str:
    """Return the configured wheel source: a folder, an index URL, or "" for pip's own index."""
    return os.environ.get(SOURCE, "").strip()


def gather(
    pins: Sequence[Pin], shipped: Sequence[Path], scratch: Path, max_bytes: int, deadline: float
) -> list[Path]:
    """Return a wheel (a file or an unpacked folder) for each pin. Raises EntryRejected or ServiceFailure."""
    location = source()
    is_index = not location or "://" in location
    if not (is_index or Path(location).is_dir()):
        raise ServiceFailure(f"{SOURCE} names {location}, which is neither a folder nor an address.")
    folders = [*shipped, *([] if is_index else [Path(location)])]
    found = _best(path for folder in folders for path in folder.glob("*.whl"))
    if is_index and (missing := [pin for pin in pins if not _wheel_for(pin, found)]):
        try:
            _download(missing, location, scratch, max_bytes, deadline)
        except EntryRejected:
            if not any(pin.version.local for pin in missing):
                raise
            _download([pin.without_label() for pin in missing], location, scratch, max_bytes, deadline)
        found |= _best(scratch.glob("*.whl"))
    wheels = []
    for pin in pins:
        if (wheel := _wheel_for(pin, found)) is None:
            raise EntryRejected(_unavailable(pin))
        wheels.append(wheel)
    return wheels


def limited_command(module: str, *arguments: str, max_bytes: int) -> list[str]:
    """Return a command that runs a module with size and memory limits, for reading untrusted files."""
    return [
        sys.executable,
        "-I",
        "-c",
        RUN_WITH_LIMITS,
        module,
        str(max_bytes),
        str(MAX_TOOL_MEMORY),
        *arguments,
    ]


def _wheel_for(pin: Pin, found: dict[tuple[str, Version], Path]) -> Path | None:
    """Return the pinned build, or else the same release with or without a label such as +cpu.

    A label marks a build of the same release, and PyPI has no labelled builds.
    """
    if wheel := found.get(pin[:2]) or found.get(pin.without_label()[:2]):
        return wheel
    builds = [key for key in found if key[0] == pin.name and Version(key[1].public) == pin.version]
    return found[max(builds)] if builds else None


def _best(paths: Iterable[Path]) -> dict[tuple[str, Version], Path]:
    """Return the wheel that best fits this Python for each name and version."""
    ranks = {tag: rank for rank, tag in enumerate(sys_tags())}
    compatible = []
    for path in paths:
        with suppress(InvalidWheelFilename):
            name, version, _, tags = parse_wheel_filename(path.name)
            compatible += [(ranks[tag], path, name, version) for tag in tags if tag in ranks]
    return {(name, version): path for _, path, name, version in sorted(compatible, reverse=True)}


def _download(pins: Sequence[Pin], index: str, scratch: Path, max_bytes: int, deadline: float) -> None:
    # Without dependencies, since a wheel could name any address as one.
    options = ["--no-deps", "--only-binary=:all:", "--no-cache-dir", "--no-input", "--retries=2", "-vv"]
    options += ["--disable-pip-version-check", "--progress-bar=off", f"--dest={scratch}"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    if index:  # in the environment, since an address may hold a password
        environment |= {"PIP_INDEX_URL": index, "PIP_EXTRA_INDEX_URL": index}
    command = limited_command("pip", "download", *options, *map(str, pins), max_bytes=max_bytes)
    log = scratch.with_name("pip.log")
    with log.open("wb") as file:
        pip = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment)
    try:
        while not _has_ended(pip) and _size(scratch) < 2 * max_bytes:  # pip briefly has each file twice
            if time.monotonic() > deadline:
                raise ServiceFailure("The index did not deliver the wheels in the time that set-up has.")
    finally:
        pip.kill()
        pip.wait()
    if pip.returncode:
        _raise_for_log(log.read_text(errors="replace"), pins, max_bytes, is_full=pip.returncode < 0)


def _raise_for_log(log: str, pins: Sequence[Pin], max_bytes: int, *, is_full: bool) -> None:
    if is_full or "File too large" in log or "MemoryError" in log:
        raise too_large(max_bytes)
    if not INDEX_ERROR.search(log):
        for pin in pins:
            if f"No matching distribution found for {pin}" in log:
                raise EntryRejected(_unavailable(pin))
        if re.search(r"ERROR: .*([Ww]heel|different Python|inconsistent)", log):
            raise EntryRejected("A pinned wheel is damaged, or is for another Python.")
    raise ServiceFailure(f"pip could not get the wheels: {(INDEX_ERROR.search(log) or [log[-2000:]])[0]}")


def too_large(max_bytes: int) -> EntryRejected:
    return EntryRejected(f"The dependencies pass the limit of {max_bytes // MB:,} MiB.")


def _unavailable(pin: Pin) -> str:
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    return f"There is no wheel of {pin} for {python} on this platform among those that may be installed."


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(POLL_INTERVAL_SECONDS)
    return process.returncode is not None


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total
