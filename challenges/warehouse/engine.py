"""The game state for one seed. Only the referee holds it."""

import hashlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from challenges.warehouse.layout import BASES, SIZE, Layout, Position, cell_of, neighbours, position_of
from challenges.warehouse.replay import Replay, Robot

WAIT, UP, DOWN, LEFT, RIGHT, PICKUP, DROP = range(7)
OFFSETS = (0, -SIZE, SIZE, -1, 1)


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
        self._given = [[robot.target] for robot in start]  # each robot's targets so far
        self._entries = [cell_of(BASES[robot.id].entry) for robot in start]
        self._cells = array("H", (cell_of(robot.position) for robot in start))
        self._targets = array("H", (cell_of(robot.target) for robot in start))
        self._carrying = array("H", (robot.carrying for robot in start))
        self._history: list[bytearray] = []
        self.blocked_moves = 0

    def view(self) -> bytes:
        """Return what robots may know, as 16-bit numbers: cells, then targets, then who is carrying."""
        return b"".join((self._cells, self._targets, self._carrying))

    def step(self, actions: bytes) -> None:
        """Play a tick with a byte for each robot. An unknown action code is a wait."""
        if len(actions) != len(self._ids):
            raise ValueError(f"{len(actions)} actions for {len(self._ids)} robots")
        cells, free = self._cells, self._layout.free_cells
        done, goals, dropping = bytearray(len(actions)), {}, []  # `done` has the actions that took effect
        for robot in compress(range(len(actions)), actions):
            if (action := actions[robot]) <= RIGHT:
                if (goal := cells[robot] + OFFSETS[action]) in free:
                    goals[robot], done[robot] = goal, action
            elif action == PICKUP and self._can_pick_up(robot):
                self._carrying[robot], done[robot] = True, PICKUP
            elif action == DROP and self._carrying[robot] and cells[robot] == self._entries[robot]:
                dropping.append(robot)
        for robot in dropping:  # only now, because its shelf is taken for the whole tick
            self._deliver(robot)
            done[robot] = DROP
        for robot in _blocked(cells, goals) if goals else ():
            del goals[robot]
            done[robot] = WAIT
            self.blocked_moves += 1
        for robot, goal in goals.items():
            cells[robot] = goal
        self._history.append(done)

    def _can_pick_up(self, robot: int) -> bool:
        target = self._targets[robot]
        is_beside = abs(self._cells[robot] - target) in (1, SIZE)
        return is_beside and target not in compress(self._targets, self._carrying)

    def _deliver(self, robot: int) -> None:
        self._deliveries[robot] += 1
        self._given[robot].append(target := self._target(self._ids[robot], self._deliveries[robot]))
        self._targets[robot], self._carrying[robot] = cell_of(target), False

    def robots(self) -> list[Robot]:
        columns = zip(self._ids, self._deliveries, self._cells, self._targets, self._carrying, strict=True)
        return [
            Robot(robot, position_of(cell), bool(carrying), deliveries, position_of(target))
            for robot, deliveries, cell, target, carrying in columns
        ]

    def totals(self) -> Totals:
        return Totals(sum(self._deliveries), self.blocked_moves, sum(map(self._distance_left, self.robots())))

    def replay(self) -> Replay:
        return Replay.record(self._layout, b"".join(self._history), self._given)

    def _target(self, robot: int, deliveries: int) -> Position:
        shelves = self._layout.shelves
        return shelves[target_index(self._seed, robot, deliveries, len(shelves))]

    def _distance_left(self, robot: Robot) -> int:
        beside_target = self._layout.free.intersection(neighbours(robot.target))
        x, y = robot.position
        goals = [BASES[robot.id].entry] if robot.carrying else beside_target
        return min(abs(x - goal_x) + abs(y - goal_y) for goal_x, goal_y in goals)


def _blocked(cells: Sequence[int], goals: Mapping[int, int]) -> set[int]:
    """Return the robots that cannot move to their goals, given every robot's cell."""
    standing = dict(zip(cells, range(len(cells)), strict=True))
    claimants, blocked = dict[int, int](), set[int]()
    for robot, goal in goals.items():
        if (rival := claimants.setdefault(goal, robot)) != robot:
            blocked.update((robot, rival))  # nobody wins a contested cell
        elif goal in standing and goals.get(standing[goal], cells[robot]) == cells[robot]:
            blocked.add(robot)  # the robot there stays, or the two would swap
    for robot in list(blocked):  # each stops the whole queue behind it
        while (behind := claimants.get(cells[robot])) is not None and behind not in blocked:
            blocked.add(robot := behind)
    return blocked
