"""A stored dataset: a tar that is cut into chunks, and a manifest that lists the chunks.

Each chunk is an ordinary stored file. So no process holds a whole dataset in memory, and backups include it.
"""

import hashlib
import io
import json
import os
import shutil
import tarfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from challenges.files.cache import cached_folder
from sandboxing.contract import MB
from sandboxing.files import tar_stream

VERSION = 1
CHUNK_BYTES = 32 * MB

Read = Callable[[str], bytes]  # gives a stored file by its digest


class Stored(NamedTuple):
    digest: str  # of the manifest
    size: int  # of the tar
    files: int


def store(files: Mapping[str, Path | bytes], save: Callable[[bytes], str]) -> Stored:
    """Store the files with `save`, which returns the digest of what it is given. May raise OSError."""
    chunks, pending, size = [], bytearray(), 0
    for piece in tar_stream(sorted(files.items())):
        pending += piece
        size += len(piece)
        while len(pending) >= CHUNK_BYTES:
            chunks.append(save(bytes(pending[:CHUNK_BYTES])))
            del pending[:CHUNK_BYTES]
    chunks.append(save(bytes(pending)))
    return Stored(save(json.dumps({"version": VERSION, "chunks": chunks}).encode()), size, len(files))


def tar_chunks(digest: str, read: Read) -> Iterator[bytes]:
    """Yield the dataset's tar. Raises OSError if a chunk is missing or damaged."""
    for each in json.loads(read(digest))["chunks"]:
        if hashlib.sha256(chunk := read(each)).hexdigest() != each:
            raise OSError(f"The stored file {each} of a dataset is damaged.")
        yield chunk


def folder(digest: str, read: Read) -> Path:
    """Return this machine's copy of the dataset, unpacking it on first use. May raise OSError."""
    return cached_folder("datasets", digest, lambda draft: _unpack(tar_chunks(digest, read), draft))


def _unpack(chunks: Iterator[bytes], root: Path) -> None:
    made = {root.parent}

    def make_folder(path: Path) -> None:
        if path not in made:
            make_folder(path.parent)
            path.mkdir()
            path.chmod(0o755)  # for the sandbox's user, whatever the umask
            made.add(path)

    make_folder(root)
    with tarfile.open(fileobj=_Joined(chunks), mode="r|", bufsize=MB) as archive:
        for member in archive:
            make_folder((path := root / member.name).parent)
            if member.islnk():
                os.link(root / member.linkname, path)
            elif content := archive.extractfile(member):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file, MB)
                path.chmod(member.mode)


class _Joined(io.RawIOBase):
    """Reads a series of chunks as one file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def readinto(self, buffer: Any) -> int:
        if not (count := self._current.readinto(buffer)):
            self._current = io.BytesIO(next(self._chunks, b""))
            count = self._current.readinto(buffer)
        return count
