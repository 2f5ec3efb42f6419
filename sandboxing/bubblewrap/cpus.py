"""Pins a sandbox to some of the CPUs, for hosts where no cgroup can cap its CPU share."""

import errno
import itertools
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def confined(count: int, resources: ExitStack) -> Iterator[None]:
    """Pin the processes that this thread starts to `count` CPUs, reserved until `resources` closes."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _reserve_least_used(sorted(allowed), min(count, len(allowed)), resources))
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _reserve_least_used(cpus: list[int], count: int, resources: ExitStack) -> set[int]:
    """Reserve CPUs by binding abstract sockets, which every worker sees and which die with their owner."""
    chosen: set[int] = set()
    slots = ((cpu, slot) for slot in itertools.count() for cpu in cpus if cpu not in chosen)
    while len(chosen) < count:
        cpu, slot = next(slots)
        with ExitStack() as attempt:
            try:
                attempt.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0podium-cpu-{cpu}-{slot}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                resources.push(attempt.pop_all())
                chosen.add(cpu)
    return chosen
