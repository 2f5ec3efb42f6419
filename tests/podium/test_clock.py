import threading
import time

from celery import Celery

from podium.server.clock import Clock
from tests.support.waiting import PATIENCE_SECONDS, until


def test_a_task_that_hangs_or_raises_does_not_delay_the_others_and_is_not_started_twice(db, monkeypatch):
    app, calls, released = Celery(set_as_current=False), [], threading.Event()

    def hangs():
        calls.append("hangs")
        released.wait(PATIENCE_SECONDS)

    def raises():
        calls.append("raises")
        raise ValueError

    monkeypatch.setattr("podium.server.clock.periodic_tasks", lambda: {hangs: 1, raises: 1})
    clock = Clock(app)

    def tick():
        for entry in clock.schedule.values():
            clock.apply_entry(entry)
        return calls.count("raises") >= 3 and "hangs" in calls

    until(tick)
    assert calls.count("hangs") == 1
    released.set()


def test_it_sleeps_until_a_task_is_due(monkeypatch):
    monkeypatch.setattr("podium.server.clock.periodic_tasks", lambda: {time.time: 0.05})
    monkeypatch.setattr("podium.server.background.periodic_tasks", dict)
    clock, calls, ticks = Clock(Celery(set_as_current=False)), [], 0
    monkeypatch.setattr(clock, "apply_entry", lambda entry, producer: calls.append(entry))
    while len(calls) < 5:
        time.sleep(max(0, clock.tick()))
        ticks += 1
    assert ticks < 40
