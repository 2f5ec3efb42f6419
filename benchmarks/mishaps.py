"""The failures and rulings that the chaos benchmark causes, each in a server that it started."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import psutil

from benchmarks.cluster import Cluster, children
from benchmarks.services import until

if TYPE_CHECKING:
    from competitions.models import Result

LEASE_SECONDS = 4

Mishap = Callable[[Cluster], None]


def all_for(cluster: Cluster) -> list[Mishap]:
    always = [_kill_a_worker, _kill_a_web_process, _pause_a_worker, _kill_a_slot_and_the_clock]
    always += [_void_the_record, _kill_a_recomputation, _restore_a_result]
    return [*always, _flush_redis, _restart_postgresql, _restart_redis] if cluster.scaled else [*always]


def _in_mid_run(cluster: Cluster) -> psutil.Process:
    """The slot of a worker whose sandbox is running."""

    def slots() -> list[psutil.Process]:
        return [
            slot for each in cluster.workers for main in children(each, "worker") for slot in main.children()
        ]

    busy = until(lambda: next((slot for slot in slots() if slot.children()), None))
    assert busy
    return busy


def _kill_a_worker(cluster: Cluster) -> None:
    main = _in_mid_run(cluster).parent()
    assert main
    main.kill()


def _kill_a_slot_and_the_clock(cluster: Cluster) -> None:
    for process in (_in_mid_run(cluster), *children(cluster.server, "clock")):
        process.kill()


def _kill_a_web_process(cluster: Cluster) -> None:
    """That which has the watcher's socket is sure to be among them."""
    for process in children(cluster.server, "web"):
        process.kill()


def _pause_a_worker(cluster: Cluster) -> None:
    (slot := _in_mid_run(cluster)).suspend()
    time.sleep(LEASE_SECONDS + 2)
    slot.resume()


def _flush_redis(cluster: Cluster) -> None:
    import redis

    assert cluster.scaled
    redis.Redis.from_url(cluster.scaled.environment["REDIS_URL"]).flushall()


def _restart_redis(cluster: Cluster) -> None:
    assert cluster.scaled
    cluster.scaled.redis.restart(2)


def _restart_postgresql(cluster: Cluster) -> None:
    """A board is being recomputed at the time."""
    assert cluster.scaled
    _void_the_record(cluster)
    time.sleep(1)
    cluster.scaled.postgresql.restart(2)


def _void_the_record(cluster: Cluster) -> None:
    from competitions.models import Result

    counting = [each for each in Result.objects.prefetch_related("rulings") if not each.is_void]
    _rule("void", max(counting, key=lambda each: each.seats[0]["metrics"]["deliveries"]))


def _restore_a_result(cluster: Cluster) -> None:
    from competitions.models import Result

    _rule("restore", next(each for each in Result.objects.prefetch_related("rulings") if each.is_void))


def _kill_a_recomputation(cluster: Cluster) -> None:
    """Kill the process while it has a draft. A small board is quickly done, so that may take a few tries."""
    from leaderboards.models import Tally

    drafts = Tally.objects.filter(state=Tally.State.DRAFT)
    for _ in range(20):
        _void_the_record(cluster)
        while not drafts.exists() and Tally.objects.filter(state="current", is_updating=True).exists():
            time.sleep(0.002)
        for process in (each for clock in children(cluster.server, "clock") for each in clock.children()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.1)
        if drafts.exists():
            return
        _restore_a_result(cluster)
    raise TimeoutError("No recomputation was caught with a draft.")


def _rule(action: str, result: "Result") -> None:
    from django.contrib.auth.models import User

    from competitions.judging import rulings
    from competitions.models import Ruling

    author = User.objects.get(is_superuser=True)
    rulings.append(Ruling(action=action, result=result, reason="A benchmark.", author=author))
