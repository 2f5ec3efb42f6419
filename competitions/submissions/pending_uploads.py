"""Tracks uploads that have arrived but are not in the database yet. Closing a phase waits for them.

The list is kept outside the database, because the database's lock is what these uploads wait for.
"""

import os
import time
import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol, Self, cast

import psutil
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.module_loading import import_string

RECEIVED_AT = "podium.received_at"  # a key of the ASGI scope
MAX_WAIT = timedelta(minutes=2)  # after this, the process that had the upload is taken to be dead
POLL_INTERVAL_SECONDS = 0.05


class Upload(NamedTuple):
    slug: str  # of its competition
    timestamp: float
    pid: int
    key: str

    @classmethod
    def new(cls, slug: str, received_at: datetime) -> Self:
        return cls(slug, received_at.timestamp(), os.getpid(), uuid.uuid4().hex)

    @classmethod
    def parse(cls, text: str) -> Self:
        slug, timestamp, pid, key = text.split()
        return cls(slug, float(timestamp), int(pid), key)

    def __str__(self) -> str:
        return " ".join(map(str, self))


class UploadList(Protocol):
    def add(self, upload: Upload) -> None: ...

    def remove(self, upload: Upload) -> None: ...

    def all(self) -> Iterable[Upload]: ...


class FolderList:
    """An upload list for processes on one machine: an empty file for each upload, in the data folder."""

    def __init__(self) -> None:
        self._folder = settings.DATA / "pending-uploads"

    def add(self, upload: Upload) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        (self._folder / str(upload)).touch()

    def remove(self, upload: Upload) -> None:
        (self._folder / str(upload)).unlink(missing_ok=True)

    def all(self) -> Iterable[Upload]:
        for path in self._folder.glob("* * * *"):
            if psutil.pid_exists((upload := Upload.parse(path.name)).pid):
                yield upload
            else:
                self.remove(upload)


def upload_list() -> UploadList:
    return cast(UploadList, import_string(settings.PODIUM_PENDING_UPLOADS)())


def received_at(request: HttpRequest) -> datetime:
    """Return when the request's last byte arrived. It may have waited for a thread or a lock since then."""
    return getattr(request, "scope", {}).get(RECEIVED_AT) or timezone.now()


def any_before(slug: str, moment: datetime) -> bool:
    """Return whether an upload that arrived before the moment has yet to be accepted or refused."""
    oldest, found = (timezone.now() - MAX_WAIT).timestamp(), False
    for upload in upload_list().all():
        if upload.timestamp < oldest:
            upload_list().remove(upload)
        elif upload.slug == slug and upload.timestamp < moment.timestamp():
            found = True
    return found


def wait_for(slug: str, moment: datetime) -> None:
    """Wait until `any_before` is false. Call this outside any transaction: the uploads need the lock."""
    while any_before(slug, moment):
        time.sleep(POLL_INTERVAL_SECONDS)
