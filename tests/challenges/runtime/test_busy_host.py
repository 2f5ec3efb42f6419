"""Work that needs half of its time is in time, although the wall clock says that it took far longer."""

import pytest

from challenges.runtime.driver import run_steps
from podium.plugin import Ask, Challenge, Execute, Game, Limits, Metric, Outcome, PythonFile, evaluate
from sandboxing import cgroup
from sandboxing.conformance.case import await_ready, python, soon
from tests.support import agents
from tests.support.entries import entry
from tests.support.load import busy_core

WORK = """
import time
def work(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until: pass
"""


class Working(Challenge):
    entry = PythonFile(functions=["work"])
    metrics = [Metric("calls")]

    def play(self, game):
        for seconds in (0.1, *[0.002] * 50):
            yield Ask("work", seconds)
        return Outcome(calls=51)


@pytest.mark.parametrize("has_cgroup", [True, False])
@pytest.mark.slow
def test_an_entry_is_scored(sandbox, monkeypatch, has_cgroup):
    if not has_cgroup:
        monkeypatch.setattr(cgroup, "parent", lambda: None)
    with busy_core():
        report = evaluate(Working(budget_seconds=0.5), Game(("a",)), [entry(WORK)], sandbox)
    assert (report.fault, report.outcome) == (None, Outcome(calls=51))


HIDDEN_WORK = """
import os, signal, time
def work(seconds):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(round(seconds / 0.002)):
        reader, writer = os.pipe()
        if not os.fork():
            while time.process_time() < 0.002: pass
            os._exit(0)
        os.close(writer)
        os.read(reader, 1)
        os.close(reader)
"""


def test_an_entry_cannot_hide_its_work_in_children_where_there_is_no_cgroup(sandbox, monkeypatch):
    class Unscreened(Working):
        entry = PythonFile(functions=["work"], imports=["os", "signal", "time"])

        def play(self, game):
            yield Ask("work", 1)
            return Outcome(calls=1)

    monkeypatch.setattr(cgroup, "parent", lambda: None)
    report = evaluate(Unscreened(budget_seconds=0.95), Game(("a",)), [entry(HIDDEN_WORK)], sandbox)
    assert report.status == "timed_out"


@pytest.mark.slow
def test_an_agent_finishes_its_case(sandbox):
    agent = agents.agent(f"{WORK}\nwork(0.5)\nhand_in(status='no_repair')")
    with busy_core():
        report = agents.play(sandbox, agent, budget_seconds=1.5)
    assert report.judgement.grade == "no_fix"


@pytest.mark.parametrize(
    ("code", "is_trusted"),
    [("os.system('sh -c true; true')", True), ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", False)],
)
def test_with_no_cgroup_an_agent_may_run_a_shell_but_not_ignore_its_children(
    sandbox, monkeypatch, code, is_trusted
):
    monkeypatch.setattr(cgroup, "parent", lambda: None)
    program = python(f"os.read(0, 1); {code}; os.write(1, b'!'); time.sleep(60)", toolchain=True)
    with sandbox.start(program) as process:
        assert process.effort().is_measured
        process.write(b"!", soon())
        await_ready(process)
        assert process.effort().is_measured == is_trusted


def test_a_build_finishes(sandbox):
    def build():
        return (yield Execute(["python", "-Sc", f"{WORK}\nwork(0.25)"], limits=Limits(wall_seconds=0.7)))

    with busy_core():
        built = run_steps(Working(), build(), sandbox)
    assert (built.code, built.limit) == (0, None)
