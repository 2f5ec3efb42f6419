"""Lists the files of an organizer's folder or zip, such as a dataset, without reading them into memory."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from challenges.files.archive import CLUTTER, LARGE_ARCHIVE, MAX_DEPTH, Archive, ArchiveError
from sandboxing.files import read_file, write_tree

MAX_FILES = 1_000_000
EXACT = b"podium-dataset 1"  # the comment of an exported zip, whose top folder must be kept

FileList = dict[str, Path]
"""The place of each file on disk, by its relative path with forward slashes."""


@contextmanager
def as_folder(source: Path | bytes, top_names: tuple[str, ...] = ()) -> Iterator[Path]:
    """Yield the folder itself, or a temporary one with the zip's files. Raises ArchiveError.

    A zip's lone top folder is stripped, unless it is one of `top_names`.
    """
    if isinstance(source, Path) and source.is_dir():
        yield source
        return
    try:
        if isinstance(source, Path) and source.stat().st_size > LARGE_ARCHIVE.unpacked_bytes:
            raise ArchiveError("The zip is larger than 2 GiB. Unpack it, and name the folder.")
        content = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise ArchiveError(f"Cannot read {source!s}: {error.strerror}.") from None
    archive = Archive(content, LARGE_ARCHIVE, None if content.endswith(EXACT) else top_names, has_links=True)
    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        ordinary = ((name, archive.read(name)) for name in archive.names if not archive.is_link(name))
        root = write_tree(Path(scratch, "files"), ordinary)
        for name in filter(archive.is_link, archive.names):  # no name in a zip lies below another
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                (root / name).symlink_to(archive.read(name).decode())
            except (OSError, ValueError):
                raise ArchiveError(f"{name!r} is a link that cannot be followed.") from None
        yield root


def unwrapped(files: Mapping[str, Path | bytes], markers: Collection[str]) -> Mapping[str, Path | bytes]:
    """Return the files of the topmost folder that has one of these lower-case names. Raises ArchiveError.

    If the only file is a zip, this looks into it. If no folder has a marker, it returns all the files.
    """
    if len(files) == 1 and (only := next(iter(files))).lower().endswith(".zip"):
        files = dict(Archive(content_of(files[only]), LARGE_ARCHIVE).items())
    found = (name.rpartition("/") for name in files if name.rpartition("/")[2].lower() in markers)
    top = min((folder + slash for folder, slash, _ in found), key=lambda each: each.count("/"), default="")
    return {name.removeprefix(top): each for name, each in files.items() if name.startswith(top)}


def content_of(file: Path | bytes) -> bytes:
    return read_file(file) if isinstance(file, Path) else file


def list_files(root: Path) -> FileList:
    """Return the folder's files without clutter. Links are followed within it. Raises ArchiveError."""
    top, found, count = root.resolve(), FileList(), 0
    pending = [("", top)]
    try:
        while pending:
            prefix, folder = pending.pop()
            for item in (each for each in os.scandir(folder) if not CLUTTER.search(each.name)):
                name, path, count = prefix + item.name, Path(item.path), count + 1
                if item.is_symlink():
                    path = Path(os.path.realpath(path))
                    if not (path.is_relative_to(top) and path.exists()):
                        raise ArchiveError(f"{name!r} is a link to something that is not in the folder.")
                if count > MAX_FILES or name.count("/") >= MAX_DEPTH:
                    limits = f"{MAX_FILES:,} files or {MAX_DEPTH} levels"
                    raise ArchiveError(f"With {name[:200]!r}, the folder passes the limit of {limits}.")
                if item.is_dir():
                    pending.append((f"{name}/", path))
                elif item.is_file():
                    found[name] = path
                else:
                    raise ArchiveError(f"{name!r} is a special file.")
    except OSError as error:
        raise ArchiveError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return dict(sorted(found.items()))
