"""Where no cgroup can cap a sandbox's share of the CPUs, it is tied to some of them instead."""

import errno
import itertools
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def confined(count: int, held: ExitStack) -> Iterator[None]:
    """What this thread starts meanwhile inherits that many of its CPUs, claimed until `held` closes."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _least_claimed(sorted(allowed), min(count, len(allowed)), held))
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _least_claimed(cpus: list[int], count: int, held: ExitStack) -> set[int]:
    """A claim is an abstract socket's name: every worker on the host sees it, and it dies with its owner."""
    chosen: set[int] = set()
    turns = ((cpu, turn) for turn in itertools.count() for cpu in cpus if cpu not in chosen)
    while len(chosen) < count:
        cpu, turn = next(turns)
        with ExitStack() as attempt:
            try:
                attempt.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0podium-cpu-{cpu}-{turn}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                held.push(attempt.pop_all())
                chosen.add(cpu)
    return chosen
