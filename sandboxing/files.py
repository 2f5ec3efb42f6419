"""A tree of files as a mapping, and functions that read and write such trees on disk."""

import errno
import io
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

PIECE_BYTES = 1 << 20
Files = Mapping[str, bytes]
"""The contents of files, keyed by relative path with forward slashes."""


class Executable(bytes):
    """The content of a file that may be run."""


def under(folder: str, files: Files) -> dict[str, bytes]:
    """Return the files in `folder`, keyed by their paths relative to it."""
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): each for name, each in files.items() if name.startswith(prefix)}


def write_tree(root: Path, files: Iterable[tuple[str, bytes]]) -> Path:
    """Make a new folder that a sandbox's user can read, whatever this process's umask."""
    root.mkdir()
    root.chmod(0o755)
    made = {Path()}
    for name, content in files:
        for folder in reversed(Path(name).parents):
            if folder not in made:
                (root / folder).mkdir()
                (root / folder).chmod(0o755)
                made.add(folder)
        (root / name).write_bytes(content)
        (root / name).chmod(0o755 if isinstance(content, Executable) else 0o644)
    return root


def walk(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield the relative name and the path of each file below `root`."""
    for path in sorted(root.rglob("*")):
        if path.is_file():
            yield path.relative_to(root).as_posix(), path


def read_file(path: Path) -> bytes:
    return (Executable if path.stat().st_mode & 0o100 else bytes)(path.read_bytes())


def tar_stream(files: Iterable[tuple[str, Path | bytes]]) -> Iterator[bytes]:
    """Yield a tar of the files in pieces. The same files always give the same bytes.

    A file on disk that is listed under several names is stored once.
    """
    first_names: dict[tuple[int, int], str] = {}
    for name, content in files:
        member = tarfile.TarInfo(name)
        if isinstance(content, Path):
            status = content.stat()
            member.size, is_executable = status.st_size, bool(status.st_mode & 0o100)
            if (
                status.st_ino
                and (first := first_names.setdefault((status.st_dev, status.st_ino), name)) != name
            ):
                member.type, member.linkname, member.size = tarfile.LNKTYPE, first, 0
        else:
            member.size, is_executable = len(content), isinstance(content, Executable)
        member.mode = 0o755 if is_executable else 0o644
        yield member.tobuf()
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
            for start in range(0, member.size, PIECE_BYTES):
                size = min(PIECE_BYTES, member.size - start)
                if len(piece := file.read(size)) < size:
                    raise OSError(errno.EIO, "It changed while it was read", name)
                yield piece
        yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
