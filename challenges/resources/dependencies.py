"""Installs pinned packages into a cached folder, which all that have the same pins share."""

import hashlib
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from challenges.contracts.faults import EntryRejected
from challenges.files.archive import Archive, ArchiveError, Bounds, pack_folder
from challenges.files.cache import cached_folder, digest_of
from challenges.resources import wheels
from challenges.resources.lock import NAME, Pin
from sandboxing.files import write_tree

LAYOUT = 1  # the version of a cached folder's layout
MAX_FILES = 50_000
COMPILING_SECONDS = 60
WHEEL_DATA = re.compile(r"[^/]+\.data/(?:(purelib|platlib)/)?")  # scripts and data are left out


def install(pins: Sequence[Pin], shipped: Sequence[Path], max_bytes: int, seconds: float) -> Path:
    """Return the installed folder. Raises EntryRejected if the lock is at fault, or else ServiceFailure."""

    def make(draft: Path) -> None:
        (scratch := draft.with_name("wheels")).mkdir()
        found = wheels.gather(pins, shipped, scratch, max_bytes, time.monotonic() + seconds)
        _compile(write_tree(draft, _unpack(pins, found, max_bytes)), max_bytes)

    key = digest_of(LAYOUT, pins, wheels.source(), max_bytes, sys.version, sysconfig.get_platform())
    return cached_folder("dependencies", key, make)


def _unpack(pins: Sequence[Pin], found: Sequence[Path], max_bytes: int) -> Iterator[tuple[str, bytes]]:
    left, files, folders = max_bytes, set[str](), set[Path]()
    for pin, wheel in zip(pins, found, strict=True):
        if wheel.stat().st_size > left:
            raise wheels.too_large(max_bytes)
        content = pack_folder(wheel, max_bytes) if wheel.is_dir() else wheel.read_bytes()
        if pin.hashes and hashlib.sha256(content).hexdigest() not in pin.hashes:
            raise EntryRejected(f"The wheel {wheel.name} has none of the hashes that {NAME} gives for it.")
        try:
            for name, each in Archive(content, Bounds(MAX_FILES - len(files), left), top_names=None).items():
                left -= len(each)
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                    _check_complete(pin, each, pins)
                moved = WHEEL_DATA.match(name)
                if (moved and not moved[1]) or (name := name[moved.end() if moved else 0 :]) in files:
                    continue
                if Path(name) in folders or files.intersection(map(str, Path(name).parents)):
                    raise ArchiveError(f"{name!r} is a file in one wheel and a folder in another.")
                files.add(name)
                folders.update(Path(name).parents)
                yield name, each
        except ArchiveError as error:
            limits = f"Dependencies may have {max_bytes >> 20:,} MiB and {MAX_FILES:,} files in all."
            raise EntryRejected(f"The wheel of {pin} is refused. {limits}", str(error)) from None


def _check_complete(pin: Pin, metadata: bytes, pins: Sequence[Pin]) -> None:
    head = metadata[: 1 << 20].decode(errors="replace").replace("\r\n", "\n").partition("\n\n")[0]
    for line in re.findall(r"^Requires-Dist:(.{1,500})$", head, re.MULTILINE):
        with suppress(ValueError, KeyError, RecursionError):
            needed = Requirement(line.strip())
            is_pinned = canonicalize_name(needed.name) in {each.name for each in pins}
            if not is_pinned and (needed.marker is None or needed.marker.evaluate({"extra": ""})):
                raise EntryRejected(f"{pin} needs {needed.name}. Pin it in {NAME} too, as `pip freeze` does.")


def _compile(folder: Path, max_bytes: int) -> None:
    """Compile to bytecode once, to save every case the time. This runs no code, and failures are ignored."""
    options = ("-qq", "--invalidation-mode=unchecked-hash", "-d", "/dependencies", str(folder))
    quiet = subprocess.DEVNULL
    with suppress(subprocess.TimeoutExpired):
        command = wheels.limited_command("compileall", *options, max_bytes=max_bytes)
        subprocess.run(command, stdout=quiet, stderr=quiet, timeout=COMPILING_SECONDS, umask=0o022)
