"""Time and faults in a match, with real bots in real sandboxes."""

import os
import subprocess
import sys
import textwrap
from typing import Literal

import pytest

from challenges.arena import Conduct
from podium.plugin import Arena, EntryFault, Game, Limits, Metric, Outcome, PythonFile, Status, Turn, evaluate
from tests.support.entries import entry

TURNS = 20


class Drill(Arena):
    """A bot's score is the number of its moves that stood."""

    entry = PythonFile(class_name="Agent", functions=["reset", "act"])
    metrics = [Metric("stood")]
    turns: int = TURNS
    question_bytes: int = 8000

    def limits(self):
        return Limits(wall_seconds=60, output_mb=8, memory_mb=96)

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


def bystander(seconds, reset="pass"):
    """Thinks for this long, and says when the kernel charges it nearly a whole decision's time instead."""
    act = f"""
        think({seconds})
        before, self.clock = self.clock, time.process_time()
        if self.clock - before > 0.045: print("stalled", flush=True)
    """
    return bot(act, reset=f"{reset}; self.clock = time.process_time()")


def assert_unharmed(report, seat):
    """A virtual machine may count a stall as a bot's CPU time, which no referee can tell from work."""
    conduct = report.conducts[seat]
    assert conduct.strikes == conduct.late <= report.logs[seat].count("stalled")
    assert report.outcome.seats[seat]["stood"] == TURNS - conduct.late


def play(sandbox, *bots, trial=False, **settings):
    return evaluate(Drill(**settings), Game(("a",), seats=len(bots), trial=trial), bots, sandbox)


FORGED = "frame = b'\\0\\0\\0\\4J\"go\"'"  # descriptor 4 carries the replies
UNRULY = {
    "raises": (bot("assert turn % 5"), 16, 4, None),
    "is invalid": (bot("if turn < 3: return ['go', None, object()][turn:]"), 17, 3, None),
    "sleeps too long": (bot("time.sleep(0.15 * (turn in (2, 3)))"), 18, 2, None),
    "thinks too long": (bot("think(0.07 * (turn == 2))"), 19, 1, None),
    "thinks in passing threads": (
        bot(
            "for _ in range(60 * (turn == 2)):\n"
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
    "dawdles in set-up": (bot(reset="time.sleep(99)"), 0, 0, "more than 2 s to set up"),
    "has no class": (
        entry("def act(turn, padding): return 'go'"),
        0,
        0,
        "Define a class Agent with a method reset()",
    ),
}
ON_BOTH_BACKENDS = ("sleeps too long", "thinks too long", "floods the referee", "exits")


def assert_harms_only_itself(sandbox, name):
    unruly, stood, strikes, reason = UNRULY[name]
    report = play(sandbox, bystander(0), unruly, bystander(0.01))
    assert_unharmed(report, 0)
    assert_unharmed(report, 2)
    assert (report.outcome.seats[1]["stood"], report.conducts[1].strikes) == (stood, strikes)
    assert reason in str(report.conducts[1].out) if reason else report.conducts[1].out is None


@pytest.mark.parametrize("name", UNRULY)
def test_an_unruly_bot_harms_only_itself(sandbox, name):
    assert_harms_only_itself(sandbox, name)


@pytest.mark.parametrize("name", ON_BOTH_BACKENDS)
def test_so_too_in_docker(docker, name):
    assert_harms_only_itself(docker, name)


def test_a_bot_that_answers_ahead_and_never_reads_holds_nobody_up(sandbox):
    deaf = bot(f"{FORGED}\nos.write(4, frame * 999)\ntime.sleep(99)")
    report = play(sandbox, bot(), deaf, bot())
    assert "silent for 1 s" in str(report.conducts[1].out)
    assert [report.outcome.seats[seat]["stood"] for seat in (0, 2)] == [TURNS, TURNS]


def test_a_bot_that_is_slow_to_take_its_questions_is_charged_for_that_and_nobody_else_is(backend):
    stalling = f"{FORGED}\nwhile True: os.write(4, frame); time.sleep(0.2); os.read(3, 200_000)"
    report = play(backend, bot(), bot(stalling), question_bytes=100_000, turns=4, budget_seconds=30)
    assert [conduct.strikes for conduct in report.conducts] == [0, 3]
    assert report.spent_seconds[0] < report.spent_seconds[1] / 2


def test_what_a_bot_computes_between_its_turns_is_charged_too(sandbox):
    hog = bot(reset="for _ in range(8):\n    if not os.fork():\n        while True: pass")
    report = play(sandbox, bot("time.sleep(0.15)"), hog, decision_ms=20, late_share=1, late_sample=5, turns=6)
    assert report.conducts[1].late >= 3


@pytest.fixture
def two_busy_cores():
    """This process and all that it starts share two cores with two programs that never rest."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:2])
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    yield
    for hog in hogs:
        hog.kill()
        hog.wait()
    os.sched_setaffinity(0, allowed)


def test_five_bots_that_use_most_of_their_time_get_no_strikes_for_each_others_load(backend, two_busy_cores):
    report = play(backend, *[bystander(0.03, reset="think(0.3)")] * 5)
    for seat in range(5):
        assert_unharmed(report, seat)
    assert sum(exchange.seconds > 0.05 for exchange in report.exchanges) > TURNS  # late by the wall clock


def test_all_think_at_once(sandbox):
    report = play(sandbox, *[bot("time.sleep(0.3)")] * 3, turns=1, decision_ms=900)
    asks = [exchange for exchange in report.exchanges if exchange.function == "act"]
    assert max(each.asked_at for each in asks) < min(each.asked_at + each.seconds for each in asks)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (bot(), bot(reset="1 / 0"), Status.SUCCEEDED),
        (bot("time.sleep(0.1 * (turn == 1))"), bot(), Status.SUCCEEDED),
        (bot("assert turn != 7"), bot(), Status.FAILED),
        (bot("if turn == 3: think(0.07); 1 / 0"), bot(), Status.FAILED),
        (bot("time.sleep(0.1)"), bot(), Status.TIMED_OUT),
    ],
)
def test_a_trial_is_of_the_first_seat(sandbox, first, second, status):
    assert play(sandbox, first, second, trial=True, late_sample=10).status is status


def first_out(seconds, **settings):
    """After how many decisions a bot that takes these times is out."""
    conduct, arena = Conduct(), Drill(**settings)
    for each in seconds:
        assert conduct.accepts_decision(arena, each, None) == (each <= 0.05)
        if conduct.out:
            return conduct.decisions
    return None


def test_lateness_takes_a_bot_out_past_a_fifth_of_at_least_fifty_decisions():
    assert first_out([0.06] * 99) == 50
    assert first_out([0.05] * 99) is None
    assert first_out([0.06] * 10 + [0] * 99) is None
    assert first_out([0] * 80 + [0.06] * 99) == 101


def test_a_strike_for_lateness_says_so():
    conduct = Conduct()
    for seconds in (0, 0.072, 0.09):
        conduct.accepts_decision(Drill(), seconds, None)
    assert str(conduct.fault).endswith("more than 50 ms for a decision. The first was number 2, at 72 ms.")


def test_so_do_twenty_seconds_of_delay():
    assert first_out(([0.95] + [0] * 9) * 99) == 221


def test_raising_alone_never_does():
    conduct = Conduct()
    assert not any(conduct.accepts_decision(Drill(), 0, EntryFault("raised")) for _ in range(500))
    assert (conduct.strikes, conduct.out) == (500, None)
