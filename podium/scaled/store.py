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

PATIENCE = Config(
    connect_timeout=3, read_timeout=30, retries={"total_max_attempts": 3}, s3={"addressing_style": "path"}
)


@contextmanager
def _as_a_disk() -> Iterator[None]:
    """Its callers know what to do with an OSError."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        cause = (
            error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
        )
        raise OSError(errno.EIO, f"the object store gave {cause}") from error


class Store(S3Storage):
    def __init__(self, **settings: Any) -> None:
        super().__init__(client_config=PATIENCE, **settings)
        self._clients: dict[int, Any] = {}

    @property
    def client(self) -> Any:
        """One for each process. The base class makes one for each thread, and so for each request."""
        if os.getpid() not in self._clients:
            self._connections.connection = None  # it may be that of the process from which this was forked
            self._clients[os.getpid()] = self.connection.meta.client
        return self._clients[os.getpid()]

    def exists(self, name: str) -> bool:
        with _as_a_disk():
            found = self.client.list_objects_v2(
                Bucket=self.bucket_name, Prefix=self._normalize_name(name), MaxKeys=1
            )
        return bool(found.get("Contents"))

    def listdir(self, name: str) -> Any:
        with _as_a_disk():
            return super().listdir(name)

    def _open(self, name: str, mode: str = "rb") -> "ContentFile[bytes]":
        with _as_a_disk():
            return ContentFile(
                self.client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))["Body"].read()
            )

    def _save(self, name: str, content: Any) -> str:
        with _as_a_disk():
            self.client.put_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name), Body=content.read()
            )
        return name
