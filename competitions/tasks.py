"""Celery's part. The messages carry nothing, so losing or repeating one does no harm."""

import logging
from functools import cache

from celery import shared_task
from django.conf import settings

from competitions import referee
from competitions.plugins import CHALLENGES
from competitions.services import planning, runs
from sandboxing import backends, checkup
from sandboxing.contract import Sandbox

logger = logging.getLogger(__name__)


@shared_task(name=planning.WORK_TASK)
def work() -> None:
    """Do the run that has waited longest, if there is one."""
    chosen = sandbox()  # before the claim: a worker with no sound sandbox must take no work
    if run := runs.claim():
        referee.judge(run, chosen)


@shared_task(name="podium.sweep")
def sweep() -> None:
    runs.sweep()


@shared_task(name="podium.reap")
def reap() -> None:
    """Remove the containers and cgroups of workers that died."""
    sandbox().reap()


@cache
def sandbox() -> Sandbox:
    """This worker's sandbox. Raises SandboxFailure until it passes its self-test."""
    chosen = backends.choose(settings.PODIUM_SANDBOX)
    checkup.self_test(chosen)
    return chosen


def warm_up() -> None:
    """Test the sandbox, and pay for imports and compilation, once, before the worker forks its pool."""
    reap()
    for name in CHALLENGES.names():
        try:
            CHALLENGES.load(name).warm_up()
        except Exception:
            logger.exception("The challenge %r did not warm up. Its runs are likely to break.", name)
