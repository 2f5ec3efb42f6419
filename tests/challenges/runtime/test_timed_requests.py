"""What a player is charged for a question, on a simulated clock."""

import math

import pytest

from challenges.runtime import timed_requests
from challenges.runtime.timed_requests import POLL_INTERVAL_SECONDS, TimedRequest, TimeLimits, wait_for
from podium.plugin import Aftermath, Ask, Player
from sandboxing.contract import Effort

LIMITS = TimeLimits(on_time=0.05, timeout=1, wall_timeout=300)
PRECISION = 2 * POLL_INTERVAL_SECONDS


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now


class Simulated(Player):
    """Works for `work` CPU seconds on that share of a CPU, sleeps for `sleep` seconds, and replies."""

    def __init__(self, clock, work=0, sleep=0, share=1):
        self.clock, self.work, self.share = clock, work, share
        self.replies_at = work / share + sleep

    def put(self, ask):
        pass

    def reply(self, deadline):
        self.clock.now = max(self.clock.now, min(deadline, self.replies_at))
        if self.clock.now < self.replies_at:
            raise TimeoutError
        return "0"

    def effort(self):
        used = min(self.work, self.clock.now * self.share)
        return Effort(used, is_busy=used < self.work)

    def stop(self):
        return Aftermath()


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setattr(timed_requests, "time", clock := Clock())

    def ask(*players):
        requests = [TimedRequest(Simulated(clock, **each), Ask("act"), LIMITS) for each in players]
        wait_for(requests, LIMITS.on_time)
        return requests

    return ask


@pytest.mark.parametrize(
    ("player", "charged"),
    [
        ({"work": 0.07}, 0.07),
        ({"sleep": 0.07}, 0.07),
        ({"work": 0.03, "sleep": 0.04}, 0.07),
        ({"work": 0.03, "share": 0.1}, 0.03),
        ({"work": 0.03, "share": 0.01, "sleep": 0.1}, 0.13),
    ],
)
def test_a_player_is_charged_for_work_and_sleep_but_not_for_waiting_for_a_cpu(ask, player, charged):
    [request] = ask(player)
    assert request.raw == "0"
    assert charged - PRECISION <= request.own_seconds <= charged + 1e-9


def test_a_quick_player_does_not_spend_its_budget_waiting_for_a_slow_one(ask):
    slow, quick = ask({"sleep": 0.6}, {"work": 0.02})
    assert (slow.wall_seconds, quick.wall_seconds) == pytest.approx((0.6, 0.02), abs=PRECISION)


@pytest.mark.parametrize(
    ("player", "waited"),
    [({"sleep": math.inf}, 1), ({"work": math.inf, "share": 0.25}, 4), ({"work": 1, "share": 1e-6}, 300)],
    ids=["asleep", "working", "starved"],
)
def test_the_wait_ends_with_the_players_own_time_or_else_with_its_budget(ask, player, waited):
    [request] = ask(player)
    assert (request.raw, request.wall_seconds) == (None, pytest.approx(waited, abs=PRECISION))
