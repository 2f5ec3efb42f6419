import math
import tracemalloc
from unittest import mock

import pytest
from podium_guess import Guess

from podium.plugin import (
    Ask,
    Challenge,
    ChallengeError,
    EntryFault,
    Game,
    Limits,
    Metric,
    Outcome,
    PythonFile,
    Restart,
    Status,
    evaluate,
)
from sandboxing.contract import MAX_SLOWDOWN
from tests.support.entries import entry

COUNTER = entry("""
    calls = 0
    def f():
        global calls
        calls += 1
        return calls
""")


def playing(script, **settings):
    class Scripted(Challenge):
        entry = PythonFile(functions=["f"])
        metrics = [Metric("value")]

        def play(self, game):
            return (yield from script())

    return Scripted(**settings)


def returning(outcome):
    yield from ()
    return outcome


def test_plays_a_challenge_the_same_way_for_the_same_seed(sandbox):
    bisecting = entry("""
        low, high, last = 0, 99, None
        def guess(hint):
            global low, high, last
            if hint == "higher": low = last + 1
            if hint == "lower": high = last - 1
            last = (low + high) // 2
            return last
    """)
    exchanges = []
    first = evaluate(Guess(), Game(("a",)), [bisecting], sandbox, observe=exchanges.append)
    again = evaluate(Guess(), Game(("a",)), [bisecting], sandbox)
    assert exchanges[-1].reply == Game(("a",)).random.randrange(100)
    assert first.outcome == again.outcome == Outcome(guesses=len(exchanges))


def test_each_seat_has_its_own_process_and_a_restart_forgets(sandbox):
    def script():
        replies = [(yield Ask("f")), (yield Ask("f")), (yield Ask("f", seat=1))]
        yield Restart()
        replies += [(yield Ask("f")), (yield Ask("f", seat=1))]
        assert replies == [1, 2, 1, 1, 2]
        return Outcome({"value": 1}, {"value": 2})

    report = evaluate(playing(script), Game(("a",), seats=2), [COUNTER, COUNTER], sandbox)
    assert report.outcome.seats == ({"value": 1}, {"value": 2})


@pytest.mark.parametrize(
    ("reply", "expect"),
    [("'3'", int), ("True", int), ("float('nan')", float), ("1e999", float), ("b'3'", int), ("3", bytes)],
)
def test_a_reply_of_the_wrong_type_is_the_entrys_fault(sandbox, reply, expect):
    def script():
        return Outcome(value=(yield Ask("f", expect=expect)))

    report = evaluate(playing(script), Game(("a",)), [entry(f"def f(): return {reply}")], sandbox)
    assert report.fault.verdict == "The reply to f() is not what the challenge expects."


def test_a_challenge_may_catch_a_fault_and_play_on(sandbox):
    def script():
        try:
            yield Ask("f", 0)
        except EntryFault as fault:
            assert "ZeroDivisionError" in fault.detail  # noqa: PT017
        return Outcome(value=(yield Ask("f", 2)))

    report = evaluate(playing(script), Game(("a",)), [entry("def f(n): return 8 // n")], sandbox)
    assert report.outcome == Outcome(value=4)


def test_a_dead_seat_stays_dead_and_no_rival_answers_for_it(backend):
    def script():
        faults = 0
        for seat in (0, 1, 0):
            try:
                yield Ask("f", seat=seat)
            except EntryFault:
                faults += 1
        return Outcome({"value": faults}, {"value": 0})

    dying = entry("import os\ndef f(): os._exit(1)")
    assert evaluate(playing(script), Game(("a",), seats=2), [dying, COUNTER], backend).outcome.seats[0] == {
        "value": 2
    }


def test_a_seat_is_not_timed_out_for_its_rivals_time(sandbox, monkeypatch):
    def script():
        for seat in (0, 1, 2, 0):
            yield Ask("f", seat=seat)
        return Outcome(*[{"value": 1}] * 3)

    monkeypatch.setattr(Challenge, "limits", lambda self: Limits(wall_seconds=50))
    watched = mock.Mock(wraps=sandbox)
    report = evaluate(playing(script), Game(("a",), seats=3), [entry("def f(): pass")] * 3, watched)
    assert report.fault is None
    limits = [call.args[0].limits for call in watched.start.call_args_list]
    assert limits == [Limits(wall_seconds=150 * MAX_SLOWDOWN, cpu_seconds=150)] * 3


def test_a_reply_may_not_pass_even_a_small_size_limit(sandbox):
    def script():
        return Outcome(value=len((yield Ask("f", max_bytes=10))))

    report = evaluate(playing(script), Game(("a",)), [entry("def f(): return 'x' * 20")], sandbox)
    assert report.fault.verdict == "The entry sent a message of more than 10 bytes."


def test_the_budget_is_shared_by_all_calls_and_survives_a_restart(sandbox):
    def script():
        for _ in range(20):
            yield Ask("f")
            yield Restart()
        return Outcome(value=1)

    slow = entry("import time\ndef f(): time.sleep(0.2)")
    report = evaluate(playing(script, budget_seconds=0.7), Game(("a",)), [slow], sandbox)
    assert report.status is Status.TIMED_OUT


@pytest.mark.parametrize(
    "script",
    [
        lambda: returning(None),
        lambda: returning(Outcome(other=1)),
        lambda: returning(Outcome(value=math.nan)),
        lambda: returning(Outcome(value="1")),
        lambda: returning(Outcome({"value": 1}, {"value": 1})),
        lambda: iter(["not a request"]),
        lambda: iter([Ask("f", seat=1)]),
        lambda: iter([Ask("f", object())]),
        lambda: 1 / 0,
    ],
)
def test_a_challenges_bug_is_not_blamed_on_the_entry(sandbox, script):
    with pytest.raises(ChallengeError):
        evaluate(playing(script), Game(("a",)), [COUNTER], sandbox)


def test_the_referee_keeps_no_reply_that_the_challenge_has_dropped(sandbox):
    def script():
        tracemalloc.start()
        try:
            for _ in range(15):
                yield Ask("f", expect=bytes)
            return Outcome(value=tracemalloc.get_traced_memory()[0])
        finally:
            tracemalloc.stop()

    report = evaluate(playing(script), Game(("a",)), [entry("def f(): return bytes(1_000_000)")], sandbox)
    assert report.outcome.seats[0]["value"] < 3_000_000


def test_the_logs_of_many_restarts_are_cut_short(sandbox):
    def script():
        for number in range(6):
            yield Ask("f", number)
            yield Restart()
        return Outcome(value=1)

    [log] = evaluate(playing(script), Game(("a",)), [entry("def f(n): print(str(n) * 60_000)")], sandbox).logs
    assert (log[0], log[-2], len(log) < 270_000) == ("0", "5", True)
