import threading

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
