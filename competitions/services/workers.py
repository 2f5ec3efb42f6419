"""Signs of life from workers, and what each can play."""

import os
import socket
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from competitions.models import Competition, Run, Worker
from competitions.plugins import CHALLENGES

REPORT_EVERY_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)

# A worker's slots are forked from it, and so inherit this.
_own = Worker(name=f"{socket.gethostname()}, process {os.getpid()}")


def own_name() -> str:
    return _own.name


def introduce(sandbox: str, slots: int, trouble: str = "") -> None:
    _own.sandbox, _own.slots, _own.trouble = sandbox, slots, trouble
    _own.challenges = {name: challenge.version for name, challenge in CHALLENGES.usable().items()}
    Worker.objects.filter(seen_at__lt=timezone.now() - SILENT_AFTER).delete()
    report()


def report() -> None:
    _own.seen_at = timezone.now()
    _own.save()


def leave() -> None:
    Worker.objects.filter(name=_own.name).delete()


def heard_from() -> QuerySet[Worker]:
    """One that is unfit reports once each time that it is started again, which is each minute."""
    fit, unfit = (Q(seen_at__gte=timezone.now() - SILENT_AFTER * each) for each in (1, 3))
    return Worker.objects.filter(fit | unfit & ~Q(trouble=""))


def unsandboxed() -> QuerySet[Worker]:
    return heard_from().filter(sandbox="none", trouble="")


def idle_slots() -> int:
    running = Run.objects.filter(state=Run.State.RUNNING, worker__in=heard_from().values("name"))
    return max(0, (heard_from().aggregate(slots=Sum("slots"))["slots"] or 0) - running.count())


def mismatches(competition: Competition) -> Iterator[str]:
    """Where the workers' challenges are not this server's."""
    fit = list(heard_from().filter(trouble=""))
    for problem in competition.problems.all():
        name, own = problem.challenge, competition.format.challenges[problem.slug].version
        if fit and not any(name in worker.challenges for worker in fit):
            yield f"No worker has the challenge {name}, so its runs wait."
        for worker in fit:
            if (version := worker.challenges.get(name, own)) != own:
                yield f"{worker} has version {version} of {name}, and the server has {own}."
