"""Tracks the workers' heartbeats, and which challenges each worker can play."""

import os
import socket
from collections.abc import Iterable, Iterator
from datetime import timedelta

import psutil
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from competitions.judging import provisioning
from competitions.models import Competition, Run, Worker
from competitions.plugins.registry import CHALLENGES

REPORT_INTERVAL_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)


def _name(pid: int) -> str:
    return f"{socket.gethostname()}, process {pid}"


# A worker's slots are forked from it, and so inherit this.
_this_worker = Worker(name=_name(os.getpid()))


def own_name() -> str:
    return _this_worker.name


def register(sandbox: str, slots: int, trouble: str = "", abilities: Iterable[str] = ()) -> None:
    _this_worker.abilities = sorted(abilities)
    _this_worker.sandbox, _this_worker.slots, _this_worker.trouble = sandbox, slots, trouble
    _this_worker.challenges = {name: challenge.version for name, challenge in CHALLENGES.usable().items()}
    Worker.objects.filter(seen_at__lt=timezone.now() - SILENT_AFTER).delete()
    report()


def report() -> None:
    _this_worker.seen_at = timezone.now()
    _this_worker.save()


def remove(pid: int) -> None:
    """Forget a worker on this machine whose slots have all ended, and end their leases."""
    _end_leases(worker=_name(pid))
    Worker.objects.filter(name=_name(pid)).delete()


def remove_dead() -> None:
    """Remove the workers that were killed along with their server. Call this only on an embedded server."""
    for name in Worker.objects.values_list("name", flat=True):
        if not psutil.pid_exists(pid := int(name.rpartition(" ")[2])):
            remove(pid)


def release_slot(pid: int) -> None:
    """End the lease of a slot of this worker that has died, so that its run is requeued at once."""
    _end_leases(worker=_this_worker.name, slot_pid=pid)


def _end_leases(**holder: object) -> None:
    """Expire the matching leases, so that `runs.sweep` requeues their runs."""
    Run.objects.filter(state=Run.State.RUNNING, **holder).update(due_at=timezone.now())


def recently_seen() -> QuerySet[Worker]:
    """Return the workers that reported recently. An unfit worker reports only as it restarts, each minute."""
    fit, unfit = (Q(seen_at__gte=timezone.now() - SILENT_AFTER * each) for each in (1, 3))
    return Worker.objects.filter(fit | unfit & ~Q(trouble=""))


def unsandboxed() -> QuerySet[Worker]:
    return recently_seen().filter(sandbox="none", trouble="")


def abilities() -> set[str] | None:
    """Return what at least one worker can run, or None if no worker is taking work."""
    listed = list(recently_seen().filter(trouble="").values_list("abilities", flat=True))
    return set().union(*listed) if listed else None


def missing(needs: str) -> str:
    """Return the needs in words if there are workers and none meets them, or else ""."""
    if not (wanted := provisioning.split(needs)):
        return ""
    listed = list(recently_seen().filter(trouble="").values_list("abilities", flat=True))
    if not listed or any(wanted.issubset(each) for each in listed):
        return ""
    return " and ".join(sorted(wanted.difference(*listed) or wanted))


def idle_slots() -> int:
    running = Run.objects.filter(state=Run.State.RUNNING, worker__in=recently_seen().values("name"))
    return max(0, (recently_seen().aggregate(slots=Sum("slots"))["slots"] or 0) - running.count())


def mismatches(competition: Competition) -> Iterator[str]:
    """Yield a warning for each challenge that the workers lack, or have in a different version."""
    fit = list(recently_seen().filter(trouble=""))
    for problem in competition.problems.all():
        name, own = problem.challenge, competition.plugins.challenges[problem.slug].version
        if fit and not any(name in worker.challenges for worker in fit):
            yield f"No worker has the challenge {name}, so its runs wait."
        if lacking := missing(provisioning.needs_of(problem)):
            yield f"No worker has {lacking}, which {problem} needs, so its runs wait."
        for worker in fit:
            if (version := worker.challenges.get(name, own)) != own:
                yield f"{worker} has version {version} of {name}, and the server has {own}."
    queued = Run.objects.filter(state=Run.State.QUEUED, phase__competition=competition).exclude(needs="")
    for lacking in filter(None, map(missing, queued.order_by().values_list("needs", flat=True).distinct())):
        yield f"Runs wait for a worker that has {lacking}."
