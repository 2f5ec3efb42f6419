"""Celery's part. The messages carry nothing, so losing or repeating one does no harm."""

import logging
from functools import cache

from celery import shared_task
from django.conf import settings

from competitions import referee
from competitions.plugins import CHALLENGES
from competitions.services import planning, runs
from sandboxing import backends
from sandboxing.contract import Sandbox

SWEEP_TASK = "podium.sweep"

logger = logging.getLogger(__name__)


@shared_task(name=planning.WORK_TASK)
def work() -> None:
    """Do the run that has waited longest, if there is one."""
    chosen = sandbox()  # before the claim: a worker with no sandbox must take no work
    if run := runs.claim():
        referee.judge(run, chosen)


@shared_task(name=SWEEP_TASK)
def sweep() -> None:
    runs.sweep()


@cache
def sandbox() -> Sandbox:
    return backends.choose(settings.PODIUM_SANDBOX)


def warm_up() -> None:
    """Pay for imports and compilation once, before the worker forks its pool."""
    sandbox()
    for name in CHALLENGES.names():
        try:
            CHALLENGES.load(name).warm_up()
        except Exception:
            logger.exception("The challenge %r did not warm up. Its runs are likely to break.", name)
