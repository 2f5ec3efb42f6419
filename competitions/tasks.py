"""The workers' task and the periodic tasks. A message has no data, so a lost or repeated one is harmless."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from celery import shared_task
from celery.worker import state
from django.conf import settings
from django.db import connection

from challenges.resources.provision import GPU, IMAGES
from competitions import events, extensions, jobs
from competitions.judging import provisioning, queueing, referee, runs, workers
from competitions.judging.shares import Shares
from competitions.models import Problem, Run
from competitions.phases import blind_finals
from competitions.plugins.registry import CHALLENGES, KINDS
from sandboxing import backends, checkup, gpus
from sandboxing.contract import Sandbox, SandboxFailure
from sandboxing.spares import Spares
from scoring.plugin import SettingsError

logger = logging.getLogger(__name__)
shares = Shares()  # of this slot


@shared_task(name=queueing.WORK_TASK)
def work_until_idle() -> None:
    """Go from run to run without the broker, so that an entry's next stage starts at once."""
    just_queued: list[Run] = []
    while state.should_stop is None and work(just_queued):
        pass
    with_spares(sandbox()).refill()


def work(just_queued: list[Run] | None = None) -> bool:
    """Play the next run in the queue, and return whether there was one.

    `just_queued` passes the runs that one call has queued to the next call, which need not read them.
    """
    just_queued = [] if just_queued is None else just_queued
    # Before the claim: a worker without a working sandbox must take no work.
    backend: Sandbox = with_spares(sandbox())
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()  # the database may have restarted since the last run
    with ExitStack() as loan:
        gpu = loan.enter_context(gpus.borrowed())  # before the claim too: with none free, its runs wait
        due, started = shares.due(), time.monotonic()
        run = runs.claim(
            workers.own_name(), lambda: abilities() if gpu else abilities() - {GPU}, due, just_queued
        )
        just_queued.clear()
        if run and gpu and GPU in provisioning.split(run.needs):
            backend = gpus.WithGpu(backend, gpu)
        else:
            loan.close()
        if run:
            with queueing.taking_next_run(just_queued), loan:
                referee.judge(run, backend)
            shares.spend(due, run.priority, time.monotonic() - started)
    return run is not None


def periodic_tasks() -> dict[Callable[[], object], float]:
    """Return each periodic task with its interval in seconds. Several processes may call them at once."""
    own = runs.sweep, blind_finals.seat_due_finalists, events.publish_phase_changes, events.deliver_pending
    tasks: dict[Callable[[], object], float] = dict.fromkeys(own, 1)
    tasks[jobs.delete_expired] = 60
    for extension in extensions.installed():
        tasks |= extension.periodic_tasks()
    return tasks


@cache
def sandbox() -> Sandbox:
    """Return this worker's sandbox. Raises SandboxFailure until it passes its self-test."""
    backend = backends.choose(settings.PODIUM_SANDBOX)
    checkup.self_test(backend)
    return backend


@cache
def with_spares(backend: Sandbox) -> Spares:
    return Spares(backend)


@cache
def abilities() -> set[str]:
    """Return what this worker can run, such as languages."""
    found = {*[IMAGES] * sandbox().runs_images, *[GPU] * bool(gpus.available())}
    for challenge in CHALLENGES.usable().values():
        found.update(challenge.abilities())
    for name, kind in KINDS.usable().items():
        try:
            found.update(kind.abilities(sandbox()))
        except SettingsError as error:
            logger.error("This worker takes no entries of the kind %r. %s", name, error)
    return found


def warm_up(slots: int) -> None:
    """Test the sandbox, and pay for imports and compilation, once, before the worker forks its slots."""
    try:
        sandbox().reap()
    except SandboxFailure as failure:
        workers.register(settings.PODIUM_SANDBOX, 0, trouble=str(failure))
        raise
    extensions.installed()
    # Any other challenge is warmed up by each slot that comes to play it. Some take 100 MB.
    in_use = set(Problem.objects.values_list("challenge", flat=True))
    for name, challenge in CHALLENGES.usable().items():
        if name in in_use:
            referee.warm_up(challenge)
    workers.register(sandbox().name, slots, abilities=abilities())
