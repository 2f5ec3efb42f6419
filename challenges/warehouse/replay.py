"""Replays: the compact form that the server stores, and the long one that the local commands write.

The compact form is gzipped JSON. It holds what each robot really did and the targets that it was given,
so playing it needs neither the rules nor the seed.
"""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from challenges.warehouse.layout import BASES, SHELF, Layout, Position

FORMAT = "podium-warehouse-replay"
VERSION = 1
LETTERS = ".UDLR+-"  # wait, up, down, left, right, pickup, drop
MOVES = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}


class Robot(NamedTuple):
    id: int
    position: Position
    carrying: bool
    deliveries: int
    target: Position


@dataclass(frozen=True)
class Replay:
    layout: Layout
    actions: Sequence[str]  # for each robot, a letter a tick
    targets: Sequence[Sequence[Position]]  # for each robot, in the order given

    @classmethod
    def record(cls, layout: Layout, history: bytes, targets: Sequence[Sequence[Position]]) -> Self:
        """Build a replay from `history`, the action codes that took effect, in tick order."""
        letters = history.translate(LETTERS.encode().ljust(256, b".")).decode()
        return cls(layout, [letters[robot :: len(targets)] for robot in range(len(targets))], targets)

    def pack(self) -> bytes:
        document = {
            "format": FORMAT,
            "version": VERSION,
            "grid": self.layout.grid,
            "starts": [base.entry for base in BASES],
            "actions": self.actions,
            "targets": self.targets,
        }
        return gzip.compress(json.dumps(document, separators=(",", ":")).encode(), compresslevel=6, mtime=0)

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        document = json.loads(gzip.decompress(packed))
        if (document.get("format"), document.get("version")) != (FORMAT, VERSION):
            raise ValueError(f"This is not a {FORMAT} of version {VERSION}.")
        rows = enumerate(document["grid"])
        shelves = tuple((x, y) for y, row in rows for x, mark in enumerate(row) if mark == SHELF)
        targets = [[(x, y) for x, y in given] for given in document["targets"]]
        return cls(Layout(shelves), document["actions"], targets)

    def frames(self) -> list[tuple[Robot, ...]]:
        """Return the robots' states before the first tick and after each tick."""
        return list(zip(*map(self._track, range(len(self.actions))), strict=True))

    def long_form(self, name: str, seed: str) -> dict[str, Any]:
        frames = self.frames()
        return {
            "schema_version": 1,
            "name": name,
            "global_seed": seed,
            "ticks": len(frames) - 1,
            "total_deliveries": sum(robot.deliveries for robot in frames[-1]),
            "layout": self.layout.normalized(),
            "frames": [
                {"tick": tick, "robots": [_long_robot(robot) for robot in robots]}
                for tick, robots in enumerate(frames)
            ],
        }

    def _track(self, robot: int) -> Iterator[Robot]:
        (x, y), carrying, deliveries = BASES[robot].entry, False, 0
        for letter in "." + self.actions[robot]:
            dx, dy = MOVES.get(letter, (0, 0))
            x, y = x + dx, y + dy
            carrying = letter == "+" or (carrying and letter != "-")
            deliveries += letter == "-"
            yield Robot(robot, (x, y), carrying, deliveries, self.targets[robot][deliveries])


def _long_robot(robot: Robot) -> dict[str, Any]:
    id, position, carrying, deliveries, target = robot
    shown = {"id": id, "pos": position, "carrying": carrying, "deliveries": deliveries}
    return shown if carrying else shown | {"target": target}
