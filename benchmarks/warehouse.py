"""What the platform adds to a warehouse evaluation."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from types import MappingProxyType, ModuleType

from benchmarks.figure import Figure, interleaved
from challenges.contract import Game
from challenges.driver import Report, drive, evaluate
from challenges.requests import Ask
from challenges.submission import Entry, Player
from challenges.warehouse import adapter
from challenges.warehouse.challenge import REPLAY, Warehouse
from sandboxing import backends
from warehouse_api import Observation

IDLE = Path(__file__).parents[1] / "tests/vectors/warehouse/policies/idle.py"
GAME = Game(tuple(Warehouse.public_seeds))
HEAVY = b"""
def act(observation):
    total = 0
    for n in range(1500):
        total += n * n % 7
    return Action.WAIT
"""


class InProcess(Player):
    """No sandbox, no second process and no pipe: the referee calls the entry directly."""

    def __init__(self, entry: Entry) -> None:
        self._module = _loaded(entry)

    def prepare(self) -> None:
        pass

    def answer(self, ask: Ask, deadline: float) -> bytes | str:
        reply = getattr(adapter, ask.function)(self._module, *ask.arguments)
        return reply if isinstance(reply, bytes) else json.dumps(reply)

    def stop(self) -> str:
        return ""


def _loaded(entry: Entry) -> ModuleType:
    module = ModuleType("entry")
    exec(entry.content, vars(module))
    return module


def _succeeded(report: Report) -> Report:
    if report.fault:
        raise report.fault
    return report


def figures() -> Iterator[Figure]:
    sandbox, challenge, idle = backends.choose(), Warehouse(), Entry.read(IDLE)
    heavy = Entry("heavy.py", idle.content + HEAVY)
    act, cell, everyone = _loaded(idle).act, (1, 1), MappingProxyType({0: (1, 1)})

    def bare_loop() -> None:
        for tick in range(900):
            for robot in range(96):
                act(Observation(tick, robot, cell, cell, cell, False, (), everyone))

    def sandboxed(entry: Entry) -> Report:
        return _succeeded(evaluate(challenge, GAME, [entry], sandbox))

    def cold() -> None:
        subprocess.run(
            [sys.executable, "-m", "warehouse.local_runner", IDLE], check=True, capture_output=True
        )

    challenge.warm_up()
    sandboxed(idle)
    bare, warm, colds = map(median, interleaved(15, bare_loop, lambda: sandboxed(idle), cold))
    yield Figure("bare loop: 86,400 observations and calls of act", bare, "s")
    yield Figure("idle.py in a warm worker, sandboxed, with the replay", warm, "s")
    yield Figure("  over the bare loop", warm / bare, "x", at_most=2)
    yield Figure("idle.py by a cold local_runner", colds, "s")
    yield Figure("  over the bare loop", colds / bare, "x", at_most=10)

    inside, outside = interleaved(
        7, lambda: sandboxed(heavy), lambda: _succeeded(drive(challenge, GAME, [InProcess(heavy)]))
    )
    yield Figure("a CPU-heavy policy, sandboxed", median(inside), "s")
    ratio = median(a / b for a, b in zip(inside, outside, strict=True))
    yield Figure("  over the same in the referee's own process", ratio, "x", at_most=1.05)

    reports = (sandboxed(Entry.read(file)) for file in (*Warehouse.examples, *IDLE.parent.glob("*.py")))
    sizes = (len(each.content) for report in reports for each in report.artifacts if each.name == REPLAY)
    yield Figure(
        "the largest replay of the example and reference entries", max(sizes) / 1000, "KB", at_most=25
    )
