from django.test import Client
from django.utils import timezone

from challenges.runtime.driver import Report
from competitions.judging import runs, workers


def failing():
    workers.register("bubblewrap", slots=1)
    return Client().get("/readyz").json().get("causes", [])


def test_readiness_fails_while_work_waits_and_nothing_is_judged(event, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    event.submit(101)
    event.submit(102, "Blue")
    assert failing() == []
    time_machine.shift(11)
    assert failing() == ["Runs are waiting, and none is being judged."]
    assert Client().get("/healthz").status_code == 200  # or a load balancer would take the site away too

    run = runs.claim()
    for _ in range(3):  # a long run
        time_machine.shift(5)
        assert (failing(), runs.renew(run)) == ([], True)
    runs.finish(run, Report())
    assert failing() == []  # between two runs
    runs.claim()
    time_machine.shift(11)  # its slot has stalled
    assert failing() != []
