"""The game state for one seed. Only the referee holds it."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from challenges.warehouse import kernel
from challenges.warehouse.layout import BASES, SIZE, Layout, Position, cell_of, neighbours, position_of
from challenges.warehouse.replay import Replay, Robot


def target_index(seed: str, robot: int, deliveries: int, shelves: int) -> int:
    digest = hashlib.sha256(f"{seed}|{robot}|{deliveries}".encode(errors="surrogateescape")).digest()
    return int.from_bytes(digest[:8], "big") % shelves


class Totals(NamedTuple):
    deliveries: int
    blocked_moves: int
    remaining_distance: int


class Shift:
    """The robots in one layout, on one seed. They start on their entry cells unless `robots` is given."""

    def __init__(self, layout: Layout, seed: str, robots: Iterable[Robot] | None = None) -> None:
        self._layout = layout
        self._seed = seed
        if robots is None:
            robots = (Robot(n, base.entry, False, 0, self._target(n, 0)) for n, base in enumerate(BASES))
        start = list(robots)
        self._ids = [robot.id for robot in start]
        self._deliveries = [robot.deliveries for robot in start]
        self._targets = [[robot.target] for robot in start]
        self._free = np.zeros(SIZE * SIZE, np.bool_)
        self._free[[cell_of(position) for position in layout.free]] = True
        self._entries = np.array([cell_of(BASES[robot.id].entry) for robot in start], np.int16)
        columns = [(cell_of(robot.position), cell_of(robot.target), robot.carrying) for robot in start]
        self._state = np.ascontiguousarray(np.array(columns, np.int16).T)
        self._history: list[bytearray] = []
        self.blocked_moves = 0

    def view(self) -> bytes:
        """Return what robots may know, as 16-bit numbers: cells, then targets, then who is carrying."""
        return self._state.tobytes()

    def step(self, actions: bytes) -> None:
        """Play a tick with a byte for each robot. An unknown action code is a wait."""
        done = bytearray(actions)
        if len(done) != len(self._ids):  # the kernel does not check its bounds
            raise ValueError(f"{len(done)} actions for {len(self._ids)} robots")
        codes = np.frombuffer(done, np.uint8)
        blocked, delivered = kernel.step(self._free, self._entries, self._state, codes)
        self.blocked_moves += blocked
        self._history.append(done)
        index = -1
        for _ in range(delivered):
            index = done.index(kernel.DROP, index + 1)
            self._deliveries[index] += 1
            target = self._target(self._ids[index], self._deliveries[index])
            self._targets[index].append(target)
            self._state[kernel.TARGET, index] = cell_of(target)

    def robots(self) -> list[Robot]:
        columns = zip(self._ids, self._deliveries, *self._state.tolist(), strict=True)
        return [
            Robot(robot, position_of(cell), bool(carrying), deliveries, position_of(target))
            for robot, deliveries, cell, target, carrying in columns
        ]

    def totals(self) -> Totals:
        return Totals(sum(self._deliveries), self.blocked_moves, sum(map(self._distance_left, self.robots())))

    def replay(self) -> Replay:
        return Replay.record(self._layout, b"".join(self._history), self._targets)

    def _target(self, robot: int, deliveries: int) -> Position:
        shelves = self._layout.shelves
        return shelves[target_index(self._seed, robot, deliveries, len(shelves))]

    def _distance_left(self, robot: Robot) -> int:
        beside_target = self._layout.free.intersection(neighbours(robot.target))
        x, y = robot.position
        goals = [BASES[robot.id].entry] if robot.carrying else beside_target
        return min(abs(x - goal_x) + abs(y - goal_y) for goal_x, goal_y in goals)
