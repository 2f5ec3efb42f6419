"""Reads an entry that may be one file or a zip of several, and shows a zip as text."""

from pathlib import PurePosixPath

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import Archive, ArchiveError, Bounds
from sandboxing.files import Files

MAX_FILES = 1000
MAX_TEXT_BYTES = 256 * 1024


def is_zip(entry: Entry) -> bool:
    return PurePosixPath(entry.filename).suffix.lower() == ".zip"


def open_zip(entry: Entry, max_unpacked_bytes: int) -> Archive:
    """Raises EntryRejected if the zip is damaged or too large."""
    try:
        return Archive(entry.content, Bounds(MAX_FILES, max_unpacked_bytes))
    except ArchiveError as error:
        raise EntryRejected(str(error)) from None


def unpacked(archive: Archive) -> Files:
    """Raises EntryRejected if a file is damaged."""
    try:
        return dict(archive.items())
    except ArchiveError as error:
        raise EntryRejected(str(error)) from None


def as_text(archive: Archive) -> str:
    """Return the zip's text files joined together, up to MAX_TEXT_BYTES."""
    bytes_left, parts = MAX_TEXT_BYTES, []
    for name in archive.names:
        size = archive.size(name)
        content = archive.read(name) if size <= bytes_left else b"\0"
        bytes_left -= len(content)
        shown = f"[{size:,} bytes]\n" if b"\0" in content else content.decode(errors="replace")
        parts.append(f"==> {name} <==\n{shown}")
    return "\n".join(parts)
