"""Reads the files that a dead program left, trusting nothing about them."""

import itertools
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sandboxing.contract import MB, Program

MAX_NAMES, MAX_DEPTH = 100_000, 20  # in a folder that is an output


def collect(scratch: Path, program: Program) -> dict[str, bytes]:
    found = {}
    for name, path in safe_paths(scratch, program).items():
        with suppress(PermissionError):  # the program locked its own file
            found[name] = path.read_bytes()
    return found


def safe_paths(scratch: Path, program: Program) -> dict[str, Path]:
    """Return the outputs that are regular files in regular folders, up to the total size limit.

    Links, FIFOs and the like count as missing. Every process of the program must be dead, or one could
    swap a file for a link between the check and the read.
    """
    found = {}
    # Sparse files and hard links can claim more than the disk holds.
    room = min(program.limits.disk_mb, program.limits.kept_mb) * MB
    for name in (each for output in program.outputs for each in _names(scratch, output)):
        path = scratch / name
        with suppress(OSError):
            if _is_real_folder(scratch, Path(name).parent):
                status = path.lstat()
                if stat.S_ISREG(status.st_mode) and status.st_size <= room:
                    found[name] = path
                    room -= status.st_size
    return found


def _is_real_folder(scratch: Path, folder: Path) -> bool:
    """Return whether the folder is reached without any link. May raise OSError."""
    return all(stat.S_ISDIR((scratch / each).lstat().st_mode) for each in [folder, *folder.parents][-2::-1])


def _names(scratch: Path, output: str) -> Iterator[str]:
    """Yield the output's name, or for a folder, the names of what is in it."""
    if not output.endswith("/"):
        yield output
        return
    pending, left = [output], MAX_NAMES
    while pending:
        with suppress(OSError):
            if not _is_real_folder(scratch, Path(folder := pending.pop())):
                continue
            with os.scandir(scratch / folder) as listing:
                items = sorted(itertools.islice(listing, left), key=lambda each: each.name)
            left -= len(items)
            for item in (each for each in items if each.name.isprintable()):
                if not item.is_dir(follow_symlinks=False):
                    yield folder + item.name
                elif folder.count("/") < MAX_DEPTH:
                    pending.append(f"{folder}{item.name}/")
