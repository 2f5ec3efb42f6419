"""A run's budget is the entry's own time: CPU time plus time asleep."""

import math

import pytest

from challenges.runtime import budget
from challenges.runtime.budget import Budget
from podium.plugin import (
    Aftermath,
    Ask,
    Challenge,
    Effort,
    EntryTimedOut,
    Game,
    Metric,
    Outcome,
    Player,
    PythonFile,
    SandboxFailure,
    evaluate,
)
from tests.support.entries import entry


class Simulated(Player):
    """For each question, `threads` threads each work for `work` CPU seconds at that share of a CPU."""

    def __init__(self, work=0, sleep=0, share=1, threads=1):
        self.work, self.sleep, self.share, self.threads = work, sleep, share, threads
        self.now = self.asked_at = self.earlier_work = 0.0
        self.is_asked = False

    def monotonic(self):
        return self.now

    def put(self, ask):
        self.earlier_work += self.work if self.is_asked else 0
        self.asked_at, self.is_asked = self.now, True

    def reply(self, deadline):
        replies_at = self.asked_at + self.work / self.share + self.sleep
        self.now = max(self.now, min(deadline + 1e-9, replies_at))
        if self.now < replies_at:
            raise TimeoutError
        return "0"

    def effort(self):
        done = min(self.work, (self.now - self.asked_at) * self.share)
        is_busy = done < self.work
        return Effort((self.earlier_work + done) * self.threads, is_busy, parallelism=self.threads)

    def stop(self):
        return Aftermath()


@pytest.fixture
def spend(monkeypatch):
    def spend(questions, seconds=10, **behaviour):
        monkeypatch.setattr(budget, "time", player := Simulated(**behaviour))
        kept = Budget(player, seconds)
        for _ in range(questions):
            kept.ask(Ask("f"))
        kept.settle()
        return kept.spent

    return spend


@pytest.mark.parametrize(
    ("questions", "behaviour"),
    [
        (1, {"work": 5}),
        (1, {"sleep": 5}),
        (1, {"work": 5, "share": 0.1}),
        (1, {"work": 5, "share": 0.2, "threads": 2}),
        (1, {"work": 2, "sleep": 3, "share": 0.2}),
        (3000, {"work": 5 / 3000, "share": 0.21}),
        (3001, {"sleep": 5 / 3001}),
        (3001, {"work": 2 / 3001, "sleep": 3 / 3001, "share": 0.23}),
    ],
    ids=str,
)
def test_a_player_is_charged_what_it_would_take_on_an_idle_host(spend, questions, behaviour):
    assert spend(questions, **behaviour) == pytest.approx(5, rel=0.02)


@pytest.mark.parametrize("behaviour", [{"sleep": math.inf}, {"work": 11, "share": 0.2}], ids=str)
def test_a_player_that_passes_its_budget_times_out(spend, behaviour):
    with pytest.raises(EntryTimedOut):
        spend(1, **behaviour)


def test_a_host_that_starves_a_player_is_the_platforms_failure(spend):
    with pytest.raises(SandboxFailure, match="overloaded"):
        spend(1, work=5, share=0.001)


class Calls(Challenge):
    entry = PythonFile(functions=["f"])
    metrics = [Metric("calls")]
    calls: int = 1

    def play(self, game):
        for _ in range(self.calls):
            yield Ask("f")
        return Outcome(calls=self.calls)


@pytest.mark.parametrize(("calls", "seconds"), [(1, 60), (10_000, 0.005)])
def test_an_entry_that_sleeps_past_its_budget_times_out(backend, calls, seconds):
    sleeper = entry(f"import time\ndef f(): time.sleep({seconds})")
    report = evaluate(Calls(calls=calls, budget_seconds=0.3), Game(("a",)), [sleeper], backend)
    assert str(report.fault) == "The entry used up its time budget of 0.3 s."
