"""The floor plan: fixed bases on the border, and the shelves that an entry places."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

Position = tuple[int, int]

SIZE = 52
SHELF_COUNT = 960
FLOOR = range(1, SIZE - 1)
EMPTY, SHELF, BASE = ".", "#", "B"


class Base(NamedTuple):
    side: str
    position: Position
    entry: Position


BASES = (  # by robot id
    *(Base("top", (x, 0), (x, 1)) for x in range(3, 51, 2)),
    *(Base("bottom", (x, 51), (x, 50)) for x in range(2, 50, 2)),
    *(Base("left", (0, y), (1, y)) for y in range(2, 50, 2)),
    *(Base("right", (51, y), (50, y)) for y in range(3, 51, 2)),
)


class LayoutError(ValueError):
    """A layout is invalid. The message names the broken rule and the cell."""


def cell_of(position: Position) -> int:
    """Return a position as one number, the form that the engine and the messages use."""
    return position[1] * SIZE + position[0]


def position_of(cell: int) -> Position:
    return cell % SIZE, cell // SIZE


def neighbours(position: Position) -> tuple[Position, ...]:
    x, y = position
    return (x, y - 1), (x, y + 1), (x - 1, y), (x + 1, y)


_FLOOR_POSITIONS = frozenset((x, y) for y in FLOOR for x in FLOOR)
_FLOOR_CELLS = frozenset(map(cell_of, _FLOOR_POSITIONS))


@dataclass(frozen=True)
class Layout:
    shelves: tuple[Position, ...]  # sorted by (y, x)

    @classmethod
    def parse(cls, raw: object) -> Self:
        """Parse the value from `create_layout()` or a JSON file. Raises LayoutError if it breaks a rule."""
        layout = cls(tuple(sorted(_shelves(raw), key=cell_of)))
        layout._check_access()
        return layout

    @classmethod
    def starter(cls) -> Self:
        rows = [y for top in (3, 15, 27, 39) for y in range(top, top + 10)]
        return cls(tuple((x, y) for y in rows for left in range(3, 48, 4) for x in (left, left + 1)))

    @cached_property
    def free(self) -> frozenset[Position]:
        return _FLOOR_POSITIONS.difference(self.shelves)

    @cached_property
    def free_cells(self) -> frozenset[int]:
        return _FLOOR_CELLS.difference(map(cell_of, self.shelves))

    @cached_property
    def grid(self) -> tuple[str, ...]:
        rows = [[EMPTY] * SIZE for _ in range(SIZE)]
        for (x, y), mark in (
            dict.fromkeys(self.shelves, SHELF) | {base.position: BASE for base in BASES}
        ).items():
            rows[y][x] = mark
        return tuple(map("".join, rows))

    def normalized(self) -> dict[str, Any]:
        """Return the layout in the JSON form that the local commands write."""
        return {
            "schema_version": 1,
            "width": SIZE,
            "height": SIZE,
            "robot_count": len(BASES),
            "shelf_count": len(self.shelves),
            "shelf_cells": [list(shelf) for shelf in self.shelves],
            "grid": list(self.grid),
            "layout_parameters": {
                "base_order": list(dict.fromkeys(base.side for base in BASES)),
                "floor_min": FLOOR[0],
                "floor_max": FLOOR[-1],
            },
            "cell_encoding": {"empty": EMPTY, "shelf": SHELF, "base": BASE},
            "bases": [
                {"robot_id": robot, "side": base.side, "position": list(base.position)}
                for robot, base in enumerate(BASES)
            ],
        }

    def _check_access(self) -> None:
        for robot, base in enumerate(BASES):
            if base.entry not in self.free:
                raise LayoutError(f"The shelf at {base.entry} covers the entry cell of robot {robot}.")
        for shelf in self.shelves:
            if self.free.isdisjoint(neighbours(shelf)):
                raise LayoutError(f"The shelf at {shelf} has no free floor cell beside it.")
        start = BASES[0].entry
        unreached, frontier = set(self.free_cells), {cell_of(start)}
        while frontier:
            unreached -= frontier
            frontier = unreached & {each + offset for each in frontier for offset in (-SIZE, SIZE, -1, 1)}
        if unreached:
            cell = position_of(min(unreached))
            raise LayoutError(f"The free floor must be connected, but {cell} cannot be reached from {start}.")


def _shelves(raw: object) -> Iterator[Position]:
    if not isinstance(raw, Mapping):
        raise LayoutError(f'A layout is a dict with "schema_version" and "shelves", not {_shown(raw)}.')
    version = raw.get("schema_version")
    if version != 1 or isinstance(version, bool):
        raise LayoutError(f'"schema_version" must be 1, not {_shown(version)}.')
    cells = raw.get("shelves", raw.get("shelf_cells"))
    if not isinstance(cells, list | tuple):
        raise LayoutError(f'"shelves" must be a list of [x, y] cells, not {_shown(cells)}.')
    seen = set()
    for cell in cells:
        if not isinstance(cell, list | tuple) or len(cell) != 2 or not type(cell[0]) is type(cell[1]) is int:
            raise LayoutError(f"A shelf must be a pair of plain ints, not {_shown(cell)}.")
        shelf = (cell[0], cell[1])
        if shelf[0] not in FLOOR or shelf[1] not in FLOOR:
            raise LayoutError(f"The shelf at {_shown(shelf)} is off the floor, where x and y are 1 to 50.")
        if shelf in seen:
            raise LayoutError(f"The shelf at {shelf} is listed twice.")
        seen.add(shelf)
        yield shelf
    if len(seen) != SHELF_COUNT:
        raise LayoutError(f"A layout needs exactly {SHELF_COUNT} shelves, not {len(seen)}.")


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
