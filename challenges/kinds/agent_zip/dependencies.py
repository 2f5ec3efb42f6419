"""Installs an agent's pins into a folder, which is kept for every agent with the same lock."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from challenges.contracts.faults import EntryRejected
from challenges.files.archive import Archive, ArchiveError, Bounds
from challenges.kinds.agent_zip import wheels
from challenges.kinds.agent_zip.lock import NAME, Pin
from sandboxing.files import write_tree

LAYOUT = 1  # of a kept folder
MAX_FILES = 50_000
KEPT_SECONDS = 14 * 86400
COMPILING_SECONDS = 60
ELSEWHERE = re.compile(r"[^/]+\.data/(?:(purelib|platlib)/)?")  # scripts and data are left out


def installed(pins: Sequence[Pin], shipped: Sequence[Path], room: int, seconds: float) -> Path:
    """The folder. Raises EntryRejected for what is the lock's fault, and ServiceFailure."""
    key = (LAYOUT, pins, wheels.source(), room, sys.version, sysconfig.get_platform())
    folder = _cache() / hashlib.sha256(repr(key).encode()).hexdigest()
    if not folder.exists():
        _forget_unused(folder.parent)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="draft-") as name:
            (scratch := Path(name, "wheels")).mkdir()
            found = wheels.gather(pins, shipped, scratch, room, time.monotonic() + seconds)
            draft = write_tree(Path(name, "installed"), _unpacked(pins, found, room))
            _compile(draft, room)
            with suppress(OSError):  # another worker was quicker
                draft.rename(folder)
    os.utime(folder)
    return folder


def _cache() -> Path:
    own = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "podium")
    folder = Path(os.environ.get("PODIUM_CACHE") or own, "dependencies")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _forget_unused(cache: Path) -> None:
    for folder in cache.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder.rename(cache / f"draft-{folder.name}"))  # never half there by its name


def _unpacked(pins: Sequence[Pin], found: Sequence[Path], room: int) -> Iterator[tuple[str, bytes]]:
    left, files, folders = room, set[str](), set[Path]()
    for pin, wheel in zip(pins, found, strict=True):
        if wheel.stat().st_size > left:
            raise wheels.too_large(room)
        content = wheels.content_of(wheel, room)
        if pin.hashes and hashlib.sha256(content).hexdigest() not in pin.hashes:
            raise EntryRejected(f"The wheel {wheel.name} has none of the hashes that {NAME} gives for it.")
        try:
            for name, each in Archive(content, Bounds(MAX_FILES - len(files), left), top_names=None).items():
                left -= len(each)
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                    _check_complete(pin, each, pins)
                moved = ELSEWHERE.match(name)
                if (moved and not moved[1]) or (name := name[moved.end() if moved else 0 :]) in files:
                    continue
                if Path(name) in folders or files.intersection(map(str, Path(name).parents)):
                    raise ArchiveError(f"{name!r} is a file in one wheel and a folder in another.")
                files.add(name)
                folders.update(Path(name).parents)
                yield name, each
        except ArchiveError as error:
            limits = f"Dependencies may have {room >> 20:,} MiB and {MAX_FILES:,} files in all."
            raise EntryRejected(f"The wheel of {pin} is refused. {limits}", str(error)) from None


def _check_complete(pin: Pin, metadata: bytes, pins: Sequence[Pin]) -> None:
    head = metadata[: 1 << 20].decode(errors="replace").replace("\r\n", "\n").partition("\n\n")[0]
    for line in re.findall(r"^Requires-Dist:(.{1,500})$", head, re.MULTILINE):
        with suppress(ValueError, KeyError, RecursionError):
            needed = Requirement(line.strip())
            is_pinned = canonicalize_name(needed.name) in {each.name for each in pins}
            if not is_pinned and (needed.marker is None or needed.marker.evaluate({"extra": ""})):
                raise EntryRejected(f"{pin} needs {needed.name}. Pin it in {NAME} too, as `pip freeze` does.")


def _compile(folder: Path, room: int) -> None:
    """Or every case would spend its time on that. Compiling runs nothing, and may fail."""
    options = ("-qq", "--invalidation-mode=unchecked-hash", "-d", "/dependencies", str(folder))
    quiet = subprocess.DEVNULL
    with suppress(subprocess.TimeoutExpired):
        command = wheels.bounded("compileall", *options, room=room)
        subprocess.run(command, stdout=quiet, stderr=quiet, timeout=COMPILING_SECONDS, umask=0o022)
