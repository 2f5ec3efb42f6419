"""What a worker and the clock do. A message carries nothing, so losing or repeating one does no harm."""

import logging
from collections.abc import Callable
from functools import cache

from celery import shared_task
from django.conf import settings
from django.db import connection

from competitions import events, extensions
from competitions.judging import queueing, referee, runs, workers
from competitions.phases import blind_finals
from competitions.plugins.registry import CHALLENGES
from sandboxing import backends, checkup
from sandboxing.contract import Sandbox, SandboxFailure

logger = logging.getLogger(__name__)


@shared_task(name=queueing.WORK_TASK)
def work() -> bool:
    """Do the run whose turn it is. Says whether there was one."""
    chosen = sandbox()  # before the claim: a worker with no sound sandbox must take no work
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()  # the database may have restarted since the last run
    if run := runs.claim(workers.own_name()):
        with queueing.waking_the_next():  # it may have had no message of its own
            referee.judge(run, chosen)
    return run is not None


def periodic_tasks() -> dict[Callable[[], object], float]:
    """Return what the clock calls, with each interval in seconds. Any number of clocks may call them."""
    own = runs.sweep, blind_finals.seat_due_finalists, events.publish_phase_changes, events.deliver_pending
    tasks: dict[Callable[[], object], float] = dict.fromkeys(own, 1)
    for extension in extensions.installed():
        tasks |= extension.periodic_tasks()
    return tasks


@cache
def sandbox() -> Sandbox:
    """This worker's sandbox. Raises SandboxFailure until it passes its self-test."""
    chosen = backends.choose(settings.PODIUM_SANDBOX)
    checkup.self_test(chosen)
    return chosen


def warm_up(slots: int) -> None:
    """Test the sandbox, and pay for imports and compilation, once, before the worker forks its slots."""
    try:
        sandbox().reap()
    except SandboxFailure as failure:
        workers.introduce(settings.PODIUM_SANDBOX, 0, trouble=str(failure))
        raise
    for name, challenge in CHALLENGES.usable().items():
        try:
            challenge.warm_up()
        except Exception:
            logger.exception("The challenge %r did not warm up. Its runs are likely to break.", name)
    workers.introduce(sandbox().name, slots)
