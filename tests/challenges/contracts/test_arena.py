"""Time and faults in a match, with real bots in real sandboxes.

A virtual machine may count a stall of some tens of milliseconds as a bot's CPU time. So the limits here are
long, and every bot stays far from them. test_thinking.py checks the accounting to the millisecond.
"""

import os
import textwrap
from typing import Literal

import pytest

from challenges.contracts.arena import SeatReport
from challenges.runtime.driver import create_players
from challenges.runtime.request_handler import RequestHandler
from podium.plugin import Arena, EntryFault, Game, Limits, Metric, Outcome, PythonFile, Status, Turn, evaluate
from tests.support.entries import entry
from tests.support.waiting import until

TURNS = 20
LONG_LIMITS = {"decision_ms": 250, "silence_seconds": 60, "setup_seconds": 60}
LONG_SLEEP = 1.2  # the referee counts only the sleep that it sees, and a busy host makes it miss some
LONG_WORK = 0.3


class Drill(Arena):
    """A bot's score is the number of its moves that were accepted."""

    entry = PythonFile(class_name="Agent", functions=["reset", "act"])
    metrics = [Metric("stood")]
    turns: int = TURNS
    question_bytes: int = 8000

    def limits(self):
        return Limits(wall_seconds=120, output_mb=8, memory_mb=96)

    def play(self, game):
        stood = [0] * game.seats
        yield Turn("reset", dict.fromkeys(range(game.seats), ()), is_setup=True)
        for turn in range(self.turns):
            questions = dict.fromkeys(range(game.seats), (turn, "x" * self.question_bytes))
            for seat, move in (yield Turn("act", questions, expect=Literal["go"])).items():
                stood[seat] += move == "go"
        return Outcome(*({"stood": count} for count in stood))


def bot(act="pass", reset="pass"):
    return entry(f"""
import os, sys, threading, time
def think(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until: pass
class Agent:
    def reset(self):
{textwrap.indent(textwrap.dedent(reset), " " * 8)}
    def act(self, turn, padding):
{textwrap.indent(textwrap.dedent(act), " " * 8)}
        return "go"
""")


def play(sandbox, *bots, trial=False, **settings):
    return evaluate(
        Drill(**LONG_LIMITS | settings), Game(("a",), seats=len(bots), trial=trial), bots, sandbox
    )


FORGED = "frame = b'\\0\\0\\0\\4J\"go\"'"  # descriptor 4 carries the replies
UNRULY = {
    "raises": (bot("assert turn % 5"), 16, 4, None),
    "is invalid": (bot("if turn < 3: return ['go', None, object()][turn:]"), 17, 3, None),
    "sleeps too long": (bot(f"time.sleep({LONG_SLEEP} * (turn == 2))"), 19, 1, None),
    "thinks too long": (bot(f"think({LONG_WORK} * (turn == 2))"), 19, 1, None),
    "thinks in passing threads": (
        bot(
            "for _ in range(160 * (turn == 2)):\n"
            "    t = threading.Thread(target=think, args=[0.002]); t.start(); t.join()"
        ),
        *(19, 1, None),
    ),
    "prints a lot": (bot("print('x' * 200_000)"), TURNS, 0, None),
    "exits": (bot("if turn == 5: os._exit(3)"), 5, 1, "process ended"),
    "falls silent": (bot("time.sleep(99 * (turn == 5))"), 5, 1, "silent for 1 s"),
    "loops for ever": (bot("while turn == 5: pass"), 5, 1, "silent for 1 s"),
    "floods its log": (bot("while turn == 5: os.write(2, b'x' * 65536)"), 5, 1, "output limit"),
    "floods the referee": (bot("while turn == 5: os.write(4, b'x' * 65536)"), 5, 1, "message of more than"),
    "hoards memory": (bot(reset="self.hoard = b'x' * 2**30"), 0, 0, "memory limit of 96 MB"),
    "forks": (bot(reset="while True: os.fork()"), 0, 0, "limit"),
    "raises in set-up": (bot(reset="1 / 0"), 0, 0, "raised an exception"),
    "dawdles in set-up": (bot(reset="time.sleep(99)"), 0, 0, "more than 1 s to set up"),
    "has no class": (
        entry("def act(turn, padding): return 'go'"),
        0,
        0,
        "Define a class Agent with a method reset()",
    ),
}
SHORT_LIMITS = {
    "falls silent": {"silence_seconds": 1},
    "loops for ever": {"silence_seconds": 1},
    "dawdles in set-up": {"setup_seconds": 1},
}
ON_BOTH_BACKENDS = ("sleeps too long", "thinks too long", "floods the referee", "exits")


def assert_harms_only_itself(sandbox, name):
    unruly, stood, strikes, reason = UNRULY[name]
    report = play(sandbox, bot(), unruly, bot("think(0.002)"), **SHORT_LIMITS.get(name, {}))
    for seat in (0, 2):
        assert (report.outcome.seats[seat]["stood"], report.seat_reports[seat].strikes) == (TURNS, 0)
    assert (report.outcome.seats[1]["stood"], report.seat_reports[1].strikes) == (stood, strikes)
    assert reason in str(report.seat_reports[1].out) if reason else report.seat_reports[1].out is None


@pytest.mark.parametrize("name", UNRULY)
def test_an_unruly_bot_harms_only_itself(sandbox, name):
    assert_harms_only_itself(sandbox, name)


@pytest.mark.parametrize("name", ON_BOTH_BACKENDS)
def test_so_too_in_docker(docker, name):
    assert_harms_only_itself(docker, name)


def test_a_bot_that_answers_ahead_and_never_reads_holds_nobody_up(sandbox):
    deaf = bot(f"{FORGED}\nos.write(4, frame * 999)\ntime.sleep(99)")
    report = play(sandbox, bot(), deaf, bot(), silence_seconds=1)
    assert "silent for 1 s" in str(report.seat_reports[1].out)
    assert [report.outcome.seats[seat]["stood"] for seat in (0, 2)] == [TURNS, TURNS]


def test_a_bot_that_is_slow_to_take_its_questions_is_charged_for_that_and_nobody_else_is(backend):
    stalling = f"{FORGED}\nwhile True: os.write(4, frame); time.sleep({LONG_SLEEP}); os.read(3, 200_000)"
    report = play(backend, bot(), bot(stalling), question_bytes=100_000, turns=2)
    assert [seat_report.strikes for seat_report in report.seat_reports] == [0, 1]


def test_what_a_bot_computes_between_its_turns_is_charged_too(sandbox):
    arena, hog = Drill(**LONG_LIMITS), bot(reset="if not os.fork():\n    while True: pass")
    handler = RequestHandler(arena, create_players(arena, [hog], sandbox), sandbox)
    try:
        handler.turn(Turn("reset", {0: ()}, is_setup=True))
        until(lambda: handler.players[0].cpu_seconds() > handler.cpu_charged[0] + LONG_WORK)
        handler.turn(Turn("act", {0: (0, "")}))
    finally:
        handler.stop(0)
    assert handler.seat_reports[0].late == 1


@pytest.fixture
def one_core():
    """Pin this process and its children to one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    yield
    os.sched_setaffinity(0, allowed)


def test_five_bots_that_use_half_of_their_time_get_no_strikes_for_each_others_load(backend, one_core):
    """Their work adds up to 1 s, so by the wall clock the last would be late even on two cores."""
    report = play(backend, *[bot("think(0.2)")] * 5, decision_ms=400, turns=1)
    assert [seat_report.strikes for seat_report in report.seat_reports] == [0] * 5
    assert [seat["stood"] for seat in report.outcome.seats] == [1] * 5


def test_all_are_asked_before_any_reply_is_read(sandbox):
    exchanges = []
    evaluate(
        Drill(**LONG_LIMITS, turns=1), Game(("a",), seats=3), [bot()] * 3, sandbox, observe=exchanges.append
    )
    asks = [exchange for exchange in exchanges if exchange.function == "act"]
    assert max(each.asked_at for each in asks) < min(each.asked_at + each.seconds for each in asks)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (bot(), bot(reset="1 / 0"), Status.SUCCEEDED),
        (bot(f"think({LONG_WORK} * (turn == 7))"), bot(), Status.SUCCEEDED),
        (bot("assert turn != 7"), bot(), Status.FAILED),
        (bot(f"if turn == 7: think({LONG_WORK}); 1 / 0"), bot(), Status.FAILED),
        (bot(f"think({LONG_WORK})"), bot(), Status.TIMED_OUT),
    ],
)
def test_a_trial_is_of_the_first_seat(sandbox, first, second, status):
    assert play(sandbox, first, second, trial=True, late_sample=2).status is status


def first_out(seconds, **settings):
    """Return the number of decisions after which a bot with these times is out."""
    seat_report, arena = SeatReport(), Drill(**settings)
    for each in seconds:
        assert seat_report.accepts_decision(arena, each, None) == (each <= 0.05)
        if seat_report.out:
            return seat_report.decisions
    return None


def test_lateness_takes_a_bot_out_past_a_fifth_of_at_least_fifty_decisions():
    assert first_out([0.06] * 99) == 50
    assert first_out([0.05] * 99) is None
    assert first_out([0.06] * 10 + [0] * 99) is None
    assert first_out([0] * 80 + [0.06] * 99) == 101


def test_a_strike_for_lateness_says_so():
    seat_report = SeatReport()
    for seconds in (0, 0.072, 0.09):
        seat_report.accepts_decision(Drill(), seconds, None)
    assert str(seat_report.fault).endswith(
        "more than 50 ms for a decision. The first was number 2, at 72 ms."
    )


def test_so_do_twenty_seconds_of_delay():
    assert first_out(([0.95] + [0] * 9) * 99) == 221


def test_raising_alone_never_does():
    seat_report = SeatReport()
    assert not any(seat_report.accepts_decision(Drill(), 0, EntryFault("raised")) for _ in range(500))
    assert (seat_report.strikes, seat_report.out) == (500, None)
