"""Stores entries and artifacts under their SHA-256. A view must check `disclosure` before serving one."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

DIGEST = re.compile("[0-9a-f]{64}")


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def store(content: bytes) -> str:
    """Store the content and return its digest. Call this before the transaction that refers to it commits."""
    digest = digest_of(content)
    default_storage.save(_name(digest), ContentFile(content))  # it skips a file that it has already
    return digest


def read(digest: str) -> bytes:
    with default_storage.open(_name(digest)) as file:
        return bytes(file.read())


def digests() -> Iterator[str]:
    """Yield the digest of every stored file."""
    for folder in default_storage.listdir("")[0]:
        yield from (name for name in default_storage.listdir(folder)[1] if DIGEST.fullmatch(name))


def probe() -> None:
    """Raise an error if the store cannot be reached."""
    default_storage.exists("00")


def _name(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


class DurableStorage(FileSystemStorage):
    """A storage that writes each file atomically, and syncs it to disk before `save` returns."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # the same name means the same content

    def _save(self, name: str, content: "File[bytes]") -> str:
        if (path := Path(self.path(name))).exists():
            return name
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
        for folder in (path.parent, path.parent.parent):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name
