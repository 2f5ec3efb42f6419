import pytest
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


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_a_probe_may_ask_by_any_address_but_not_by_any_name(db, path):
    workers.register("bubblewrap", slots=1)
    hosts = ("10.1.2.3:8000", "[fd00::1]:8000", "unknown.example")
    assert [Client().get(path, headers={"Host": host}).status_code for host in hosts] == [200, 200, 400]
    assert Client().get("/", headers={"Host": hosts[0]}).status_code == 400
