"""A challenge that never ends is stopped, and that is its own bug."""

import signal
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from challenges.runtime import request_handler
from podium.plugin import (
    Artifact,
    Ask,
    Challenge,
    ChallengeError,
    EntryFault,
    Execute,
    Game,
    Limits,
    Metric,
    Outcome,
    PythonFile,
    Restart,
    evaluate,
)
from tests.support.entries import entry
from tests.support.waiting import PATIENCE_SECONDS

NATIVE_LOOP = """
import itertools
from challenges.runtime import watchdog
watchdog.KILL_SPARE_SECONDS = 0
with watchdog.Watchdog(0.2).watching():
    sum(itertools.repeat(0))
"""


def play(script, sandbox, source="def f(): pass", seconds=0.2):
    class Scripted(Challenge):
        entry = PythonFile(functions=["f"])
        metrics = [Metric("value")]

        def limits(self):
            return Limits(wall_seconds=seconds)

        def play(self, game):
            return (yield from script())

    return evaluate(Scripted(), Game(("a",)), [entry(source)], sandbox)


def spinning():
    yield from ()
    while True:
        with suppress(Exception):
            pass


def sleeping():
    yield from ()
    time.sleep(PATIENCE_SECONDS)


def insisting():
    while True:
        with suppress(EntryFault):
            yield Ask("f")


def restarting():
    while True:
        yield Restart()


@pytest.mark.parametrize("script", [spinning, sleeping, insisting, restarting])
def test_an_endless_play_is_stopped(sandbox, script):
    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(ChallengeError, match=r"did not end within 0\.2 s"):
        play(script, sandbox, "import os\ndef f(): os._exit(1)")
    assert signal.getsignal(signal.SIGALRM) == handler
    assert signal.getitimer(signal.ITIMER_REAL) == signal.getitimer(signal.ITIMER_PROF) == (0, 0)


def test_the_traceback_shows_the_loop(sandbox):
    with pytest.raises(ChallengeError) as raised:
        play(spinning, sandbox)
    assert "in spinning" in "".join(traceback.format_exception(raised.value))


def test_outside_the_main_thread_it_is_stopped_between_requests(sandbox):
    with ThreadPoolExecutor() as pool, pytest.raises(ChallengeError, match="did not end"):
        pool.submit(play, restarting, sandbox).result()


def test_a_native_loop_ends_the_process():
    done = subprocess.run([sys.executable, "-c", NATIVE_LOOP], timeout=PATIENCE_SECONDS)
    assert done.returncode == -signal.SIGPROF


def test_waiting_for_the_entry_is_not_the_challenges_time(sandbox):
    def script():
        yield Ask("f")
        return Outcome(value=1)

    report = play(script, sandbox, "import time\ndef f(): time.sleep(1)", seconds=0.6)
    assert report.outcome == Outcome(value=1)


@pytest.mark.parametrize("request_", [Artifact("a", b""), Execute(["true"])], ids=["artifacts", "commands"])
def test_endless_artifacts_and_commands_are_refused(sandbox, monkeypatch, request_):
    def script():
        while True:
            yield request_

    monkeypatch.setattr(request_handler, "MAX_ARTIFACTS", 2)
    monkeypatch.setattr(request_handler, "MAX_COMMANDS", 2)
    with pytest.raises(ChallengeError, match="more than 2 "):
        play(script, sandbox, seconds=60)
