"""An S3-compatible store for the files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

MAX_CACHED_FILES, MAX_CACHED_BYTES = 256, 64 * 1024
CLIENT_CONFIG = Config(
    connect_timeout=3,
    read_timeout=30,
    retries={"total_max_attempts": 3},
    s3={"addressing_style": "path"},
    # Several compatible stores refuse a checksum in a trailer, or store it as part of the file.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Convert boto's errors to OSError, which callers already handle for disk storage."""
    try:
        yield
    except ClientError as error:
        raise OSError(errno.EIO, f"the object store gave {error.response['Error'].get('Code')}") from error
    except BotoCoreError as error:
        raise OSError(errno.EIO, f"the object store gave {type(error).__name__}") from error


class Store(S3Storage):
    def __init__(self, **settings: Any) -> None:
        super().__init__(client_config=CLIENT_CONFIG, **settings)
        self._clients: dict[int, Any] = {}
        # A file never changes. An entry is read for each of its runs, and by later uploads to find a parent.
        self._small_files: dict[str, bytes] = {}

    @property
    def client(self) -> Any:
        """Return this process's client. The base class makes one for each thread, and so for each request."""
        if os.getpid() not in self._clients:
            self._connections.connection = None  # it may have been inherited through a fork
            self._clients[os.getpid()] = self.connection.meta.client
        return self._clients[os.getpid()]

    def exists(self, name: str) -> bool:
        with _as_os_error():
            key = self._normalize_name(name)
            found = self.client.list_objects_v2(Bucket=self.bucket_name, Prefix=key, MaxKeys=1)
        return bool(found.get("Contents"))

    def listdir(self, name: str) -> Any:
        with _as_os_error():
            return super().listdir(name)

    def _open(self, name: str, mode: str = "rb") -> "ContentFile[bytes]":
        if (content := self._small_files.get(name)) is None:
            with _as_os_error():
                found = self.client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))
                content = found["Body"].read()
            self._remember(name, content)
        return ContentFile(content)

    def _save(self, name: str, content: Any) -> str:
        is_large = content.size > MAX_CACHED_BYTES  # to send a small file again costs no more than to ask
        if not (self.exists(name) if is_large else name in self._small_files):
            with _as_os_error():
                key, body = self._normalize_name(name), content.read()
                self.client.put_object(Bucket=self.bucket_name, Key=key, Body=body)
            self._remember(name, body)
        return name

    def _remember(self, name: str, content: bytes) -> None:
        if len(content) <= MAX_CACHED_BYTES:
            if len(self._small_files) >= MAX_CACHED_FILES:
                self._small_files.clear()
            self._small_files[name] = content
