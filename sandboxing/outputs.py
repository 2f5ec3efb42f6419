"""Reads the files that a dead program left, trusting nothing about them."""

import stat
from contextlib import suppress
from pathlib import Path

from sandboxing.contract import MB, Program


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
    for name in program.outputs:
        path = scratch / name
        folders = (scratch / folder for folder in reversed(Path(name).parents[:-1]))
        with suppress(OSError):
            if all(stat.S_ISDIR(folder.lstat().st_mode) for folder in folders):
                status = path.lstat()
                if stat.S_ISREG(status.st_mode) and status.st_size <= room:
                    found[name] = path
                    room -= status.st_size
    return found
