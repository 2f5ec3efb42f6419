"""Waiting for a quick reply without sleeping."""

import time

import pytest

from challenges.runtime import busy_wait
from challenges.runtime.busy_wait import MAX_SKIPS, BusyWait
from challenges.runtime.watchdog import PlayTimedOut, Watchdog


def listens(wait, reply):
    calls = []
    wait.reply(lambda seconds: calls.append(seconds) or reply, 0)
    return bool(calls)


def test_it_backs_off_from_a_slow_entry_and_returns_to_a_quick_one():
    wait = BusyWait()
    tried = [number for number in range(2000) if listens(wait, None)]
    assert tried[:5] == [0, 2, 5, 10, 19]
    assert tried[-1] - tried[-2] == MAX_SKIPS + 1
    assert all([listens(wait, b"") for _ in range(MAX_SKIPS + 10)][-10:])


def test_it_is_not_the_challenges_own_time(monkeypatch):
    monkeypatch.setattr(busy_wait, "MAX_SECONDS", 120)
    wait = BusyWait()
    fair, strict = Watchdog(0.1, lambda: wait.seconds), Watchdog(0.1)
    end = time.thread_time() + 0.11
    assert wait.reply(lambda _: b"" if time.thread_time() > end else None, 120) == b""
    fair.check()
    with pytest.raises(PlayTimedOut):
        strict.check()
