import threading
from types import SimpleNamespace

from celery import Celery

from podium.server.clock import Clock
from tests.support.waiting import PATIENCE_SECONDS, until


def test_a_task_that_hangs_or_raises_does_not_delay_the_others_and_is_not_started_twice(db):
    app, calls, released = Celery(set_as_current=False), [], threading.Event()

    @app.task(name="hangs", shared=False)
    def hangs():
        calls.append("hangs")
        released.wait(PATIENCE_SECONDS)

    @app.task(name="raises", shared=False)
    def raises():
        calls.append("raises")
        raise ValueError

    clock = Clock(app, lazy=True)

    def tick():
        for name in ("hangs", "raises"):
            clock.apply_entry(SimpleNamespace(task=name))
        return calls.count("raises") >= 3 and "hangs" in calls

    until(tick)
    assert calls.count("hangs") == 1
    released.set()
