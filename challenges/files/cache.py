"""This machine's cache of folders that are slow to make, such as builds, datasets and installed packages."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

CACHE_SECONDS = 14 * 86400


def digest_of(*parts: object) -> str:
    """Return a key for the cache. Each part's `repr` must be the same in every process."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def cached_folder(section: str, key: str, make: Callable[[Path], object]) -> Path:
    """Return the folder for the key. If it is missing, `make` must create it at the path that it gets."""
    own = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "podium")
    folder = Path(os.environ.get("PODIUM_CACHE") or own, section, key).absolute()
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _delete_unused(folder.parent)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="draft-") as scratch:
            make(draft := Path(scratch, "draft"))
            with suppress(OSError):  # another worker was quicker
                draft.rename(folder)
    os.utime(folder)
    return folder


def _delete_unused(section: Path) -> None:
    for folder in section.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - CACHE_SECONDS:
                shutil.rmtree(folder.rename(section / f"draft-{folder.name}"))  # so none is used half deleted
