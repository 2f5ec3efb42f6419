"""A tree of files as a mapping, and functions that read and write such trees on disk."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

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
