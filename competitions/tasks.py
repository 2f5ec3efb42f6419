"""What a worker and the clock do. A message carries nothing, so losing or repeating one does no harm."""

import logging
from functools import cache

from celery import shared_task
from django.conf import settings
from django.db import connection

from competitions import referee
from competitions.plugins import CHALLENGES
from competitions.services import attempts, blind, outages, queueing, rounds, runs, signals, workers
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


@shared_task(name="podium.tick")
def tick() -> None:
    """Start the finals, rounds and scoring that are due. Any number of clocks may call these four tasks."""
    blind.seat_due_finalists()
    rounds.start_due_rounds()
    attempts.hand_over()


@shared_task(name="podium.sweep")
def sweep() -> None:
    runs.sweep()


@shared_task(name="podium.check_fair_play")
def check_fair_play() -> None:
    signals.examine_finished()


@shared_task(name="podium.watch_sub_rounds")
def watch_sub_rounds() -> None:
    outages.watch_sub_rounds()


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
