"""Runs an organizer's slow requests in the background, under a lease, and keeps their output for an hour."""

import logging
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from challenges.files.cache import digest_of
from competitions.leases import lease_end, renewing
from competitions.models import BackgroundJob, Competition
from competitions.refusal import Refusal

T = TypeVar("T")

KEEP = timedelta(hours=1)
MAX_TRIES = 3

logger = logging.getLogger(__name__)
_running: ContextVar[QuerySet[BackgroundJob] | None] = ContextVar("running", default=None)


def request(
    competition: Competition,
    title: str,
    function: Callable[..., bytes],
    *arguments: object,
    version: object = None,
) -> BackgroundJob:
    """Queue `function(competition, *arguments)`, unless the same job is queued. The arguments are JSON.

    With a `version`, a job that has begun or ended is returned too, while the version stays the same.
    """
    path = f"{function.__module__}.{function.__name__}"
    same = competition.jobs.filter(key=(key := digest_of(path, arguments, version))).defer(
        "compressed_output"
    )
    fields = {"title": title, "function": path, "arguments": arguments, "key": key, "due_at": timezone.now()}
    found = (same.filter(state=BackgroundJob.State.QUEUED) if version is None else same).last()
    return found or competition.jobs.create(**fields)


def with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """Yield the items. In a job, also store how far it has come."""
    job, stored = _running.get(), 0
    for done, item in enumerate(items):
        if job is not None and (percent := min(99, 100 * done // max(total, 1))) > stored:
            job.update(percent=(stored := percent))
        yield item


def due() -> QuerySet[BackgroundJob]:
    """Return the jobs that are queued, or whose process has died."""
    return BackgroundJob.objects.filter(state__in=BackgroundJob.UNFINISHED, due_at__lte=timezone.now())


def run_due() -> None:
    while job := due().first():
        lease = {
            "state": BackgroundJob.State.RUNNING,
            "tries": job.tries + 1,
            "due_at": lease_end(),
            "percent": 0,
        }
        if due().filter(pk=job.pk, tries=job.tries).update(**lease):
            _run(job, BackgroundJob.objects.filter(pk=job.pk, tries=job.tries + 1))


def delete_expired() -> None:
    expired = BackgroundJob.objects.exclude(state__in=BackgroundJob.UNFINISHED).filter(
        due_at__lte=timezone.now()
    )
    if expired.exists():  # on SQLite, even an empty deletion waits for the write lock
        expired.delete()


def _run(job: BackgroundJob, leased: QuerySet[BackgroundJob]) -> None:
    outcome: dict[str, object] = {"state": BackgroundJob.State.FAILED}
    token = _running.set(leased)
    try:
        if job.tries >= MAX_TRIES:
            raise Refusal("invalid", f"Its process stopped {MAX_TRIES} times. The server may lack memory.")
        with renewing(lambda: leased.update(due_at=lease_end())):
            output = import_string(job.function)(job.competition, *job.arguments)
            outcome = {"state": BackgroundJob.State.DONE, "compressed_output": zlib.compress(output, 1)}
    except Refusal as refusal:
        outcome["trouble"] = str(refusal)
    except (OperationalError, InterfaceError):  # it is tried again once its lease has ended
        raise
    except Exception as error:
        logger.exception("The job %s failed.", job)
        outcome["trouble"] = f"It raised {error!r}. The server's log has the details."
    finally:
        _running.reset(token)
    leased.update(**outcome, due_at=timezone.now() + KEEP)
