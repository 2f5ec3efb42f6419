"""What the platform adds to a warehouse evaluation."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from types import MappingProxyType, ModuleType
from typing import TypeVar

from benchmarks.figure import Figure, interleaved
from challenges.contracts.challenge import Game
from challenges.contracts.requests import Ask
from challenges.contracts.submission_kind import Aftermath, Entry, Player
from challenges.runtime.driver import Report, drive, evaluate
from challenges.runtime.request_handler import RequestHandler
from challenges.warehouse import adapter
from challenges.warehouse.challenge import REPLAY, Warehouse
from sandboxing import backends

T = TypeVar("T")

IDLE = Path(__file__).parents[1] / "tests/vectors/warehouse/policies/idle.py"
GAME = Game(tuple(Warehouse.public_seeds))
HEAVY = b"""
def act(observation):
    total = 0
    for n in range(2000):
        total += n * n % 7
    return Action.WAIT
"""


@dataclass(frozen=True)
class Seen:
    """An observation as one would write it without a thought for speed."""

    tick: int
    robot_id: int
    position: object
    base_position: object
    target_item_position: object
    carrying_item: bool
    grid: object
    all_robot_positions: object


class InProcess(Player):
    """No sandbox, no second process and no pipe: the referee calls the entry directly."""

    def __init__(self, entry: Entry) -> None:
        self._module = _loaded(entry)

    def prepare(self) -> None:
        pass

    def put(self, ask: Ask) -> None:
        self._ask = ask

    def reply(self, deadline: float) -> bytes | str:
        reply = getattr(adapter, self._ask.function)(self._module, *self._ask.arguments)
        return reply if isinstance(reply, bytes) else json.dumps(reply)

    def stop(self) -> Aftermath:
        return Aftermath()


class Pair(Player):
    """Puts each question to two players in turn, so that a busy spell of the machine slows both alike."""

    def __init__(self, *players: Player) -> None:
        self.seconds = dict.fromkeys(players, 0.0)

    def prepare(self) -> None:
        self._each(lambda player: player.prepare())

    def put(self, ask: Ask) -> None:
        self._ask = ask

    def reply(self, deadline: float) -> bytes | str:
        def answer(player: Player) -> bytes | str:
            player.put(self._ask)
            return player.reply(deadline)

        return self._each(answer)

    def stop(self) -> Aftermath:
        return self._each(lambda player: player.stop())

    def _each(self, call: Callable[[Player], T]) -> T:
        for player in self.seconds:
            started = time.perf_counter()
            reply = call(player)
            self.seconds[player] += time.perf_counter() - started
        return reply


def _paired(one: Player, other: Player) -> tuple[float, float]:
    """How long a whole evaluation takes with each player, the referee's own time included."""
    pair = Pair(one, other)
    both = _succeeded(drive(GAME, RequestHandler(Warehouse(), [pair], None))).seconds
    return both - pair.seconds[other], both - pair.seconds[one]


def _loaded(entry: Entry) -> ModuleType:
    module = ModuleType("entry")
    exec(entry.content, vars(module))
    return module


_IDLE_MODULE = _loaded(Entry.read(IDLE))


def _succeeded(report: Report) -> Report:
    if report.fault:
        raise report.fault
    return report


def bare_loop() -> None:
    """The work that no design could avoid: 86,400 observations, and a call of `act` for each."""
    act, cell, everyone = _IDLE_MODULE.act, (1, 1), MappingProxyType({0: (1, 1)})
    for tick in range(900):
        for robot in range(96):
            act(Seen(tick, robot, cell, cell, cell, False, (), everyone))


def figures() -> Iterator[Figure]:
    sandbox, challenge, idle = backends.choose(), Warehouse(), Entry.read(IDLE)
    heavy = Entry("heavy.py", idle.content + HEAVY)

    def sandboxed(entry: Entry) -> Report:
        return _succeeded(evaluate(challenge, GAME, [entry], sandbox))

    def cold() -> None:
        subprocess.run(
            [sys.executable, "-m", "warehouse.local_runner", IDLE], check=True, capture_output=True
        )

    sandboxed(idle)
    bare, warm, colds = interleaved(15, bare_loop, lambda: sandboxed(idle), cold)
    yield Figure("bare loop: 86,400 observations and calls of act", median(bare), "s")
    for label, times, target in (
        ("idle.py in a warm worker, sandboxed, with the replay", warm, 1.4),
        ("idle.py by a cold local_runner", colds, 5),
    ):
        yield Figure(label, median(times), "s")
        yield Figure("  over the bare loop", median(times) / median(bare), "x", at_most=target)

    pairs = [
        _paired(challenge.entry.player(heavy, sandbox, challenge.limits()), InProcess(heavy))
        for _ in range(5)
    ]
    yield Figure("a CPU-heavy policy, sandboxed", median(inside for inside, _ in pairs), "s")
    ratio = median(inside / outside for inside, outside in pairs)
    yield Figure("  over the same in the referee's own process", ratio, "x", at_most=1.05)

    reports = (sandboxed(Entry.read(file)) for file in (*Warehouse.examples, *IDLE.parent.glob("*.py")))
    sizes = (len(each.content) for report in reports for each in report.artifacts if each.name == REPLAY)
    yield Figure(
        "the largest replay of the example and reference entries", max(sizes) / 1000, "KB", at_most=25
    )
