"""Finds the wheels of an agent's pins: in folders, or else in an index. None of their code is run."""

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
from challenges.files.archive import pack_folder
from challenges.kinds.agent_zip.lock import Pin
from sandboxing.contract import MB

SOURCE = "PODIUM_WHEELS"
POLL_INTERVAL_SECONDS = 0.1
MAX_TOOL_MEMORY = 2048 * MB
# Run with `python -c`: the module that its first argument names, within the limits that the next two give.
BOUNDED = """
import resource, runpy, sys
_, module, file_bytes, memory_bytes, *sys.argv[1:] = sys.argv
resource.setrlimit(resource.RLIMIT_FSIZE, (int(file_bytes),) * 2)
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (int(memory_bytes),) * 2)
runpy.run_module(module, run_name="__main__")
"""
INDEX_TROUBLE = re.compile(
    r"Could not fetch URL \S+ (?!404).*|Retrying \(.*|.*(Connection|Timeout|HTTP )[Ee]rror.*"
)


def source() -> str:
    """A folder, the address of an index, or nothing for the index that pip is set to."""
    return os.environ.get(SOURCE, "").strip()


def gather(
    pins: Sequence[Pin], shipped: Sequence[Path], scratch: Path, room: int, deadline: float
) -> list[Path]:
    """A wheel for each pin, which may lie unpacked in a folder. Raises EntryRejected, ServiceFailure."""
    named = source()
    is_index = not named or "://" in named
    if not (is_index or Path(named).is_dir()):
        raise ServiceFailure(f"{SOURCE} names {named}, which is neither a folder nor an address.")
    folders = [*shipped, *([] if is_index else [Path(named)])]
    found = _best(path for folder in folders for path in folder.glob("*.whl"))
    if is_index and (missing := [pin for pin in pins if not _wheel_for(pin, found)]):
        try:
            _download(missing, named, scratch, room, deadline)
        except EntryRejected:
            if not any(pin.version.local for pin in missing):
                raise
            _download([pin.without_label() for pin in missing], named, scratch, room, deadline)
        found |= _best(scratch.glob("*.whl"))
    chosen = []
    for pin in pins:
        if (wheel := _wheel_for(pin, found)) is None:
            raise EntryRejected(_unavailable(pin))
        chosen.append(wheel)
    return chosen


def content_of(wheel: Path, room: int) -> bytes:
    return pack_folder(wheel, room) if wheel.is_dir() else wheel.read_bytes()


def bounded(module: str, *arguments: str, room: int) -> list[str]:
    """The command for a module that reads strangers' files."""
    return [sys.executable, "-I", "-c", BOUNDED, module, str(room), str(MAX_TOOL_MEMORY), *arguments]


def _wheel_for(pin: Pin, found: dict[tuple[str, Version], Path]) -> Path | None:
    """The pinned build, or else the same release with or without a label such as +cpu.

    A label marks a build of the same release, and PyPI has no labelled builds.
    """
    if wheel := found.get(pin[:2]) or found.get(pin.without_label()[:2]):
        return wheel
    builds = [key for key in found if key[0] == pin.name and Version(key[1].public) == pin.version]
    return found[max(builds)] if builds else None


def _best(paths: Iterable[Path]) -> dict[tuple[str, Version], Path]:
    """By name and version, the wheel that suits this Python best."""
    ranks = {tag: rank for rank, tag in enumerate(sys_tags())}
    suiting = []
    for path in paths:
        with suppress(InvalidWheelFilename):
            name, version, _, tags = parse_wheel_filename(path.name)
            suiting += [(ranks[tag], path, name, version) for tag in tags if tag in ranks]
    return {(name, version): path for _, path, name, version in sorted(suiting, reverse=True)}


def _download(pins: Sequence[Pin], index: str, scratch: Path, room: int, deadline: float) -> None:
    # Without dependencies, since a wheel could name any address as one.
    options = ["--no-deps", "--only-binary=:all:", "--no-cache-dir", "--no-input", "--retries=2", "-vv"]
    options += ["--disable-pip-version-check", "--progress-bar=off", f"--dest={scratch}"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    if index:  # in the environment, since an address may hold a password
        environment |= {"PIP_INDEX_URL": index, "PIP_EXTRA_INDEX_URL": index}
    command, log = (
        bounded("pip", "download", *options, *map(str, pins), room=room),
        scratch.with_name("pip.log"),
    )
    with log.open("wb") as file:
        pip = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment)
    try:
        while not _has_ended(pip) and _size(scratch) < 2 * room:  # for a moment, pip has each file twice
            if time.monotonic() > deadline:
                raise ServiceFailure("The index did not deliver the wheels in the time that set-up has.")
    finally:
        pip.kill()
        pip.wait()
    if pip.returncode:
        _explain(log.read_text(errors="replace"), pins, room, is_full=pip.returncode < 0)


def _explain(said: str, pins: Sequence[Pin], room: int, *, is_full: bool) -> None:
    if is_full or "File too large" in said or "MemoryError" in said:
        raise too_large(room)
    if not INDEX_TROUBLE.search(said):
        for pin in pins:
            if f"No matching distribution found for {pin}" in said:
                raise EntryRejected(_unavailable(pin))
        if re.search(r"ERROR: .*([Ww]heel|different Python|inconsistent)", said):
            raise EntryRejected("A pinned wheel is damaged, or is for another Python.")
    raise ServiceFailure(f"pip could not get the wheels: {(INDEX_TROUBLE.search(said) or [said[-2000:]])[0]}")


def too_large(room: int) -> EntryRejected:
    return EntryRejected(f"The agent's dependencies pass the limit of {room // MB:,} MiB.")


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
