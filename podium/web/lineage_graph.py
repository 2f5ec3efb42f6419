"""Lays out lineage like a commit graph: one row for each entry, with lines in lanes beside the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from competitions.disclosure import Relative

ROW_PIXELS = 60
LANE_PIXELS = 22
MAX_PIXELS = 300  # more lanes move closer together


class Edge(NamedTuple):
    path: str
    parent: Relative


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    nodes: Sequence[tuple[float, float]]  # the centre of each row's mark
    edges: Sequence[Edge]


def lay_out(numbers: Sequence[int], parents: Mapping[int, Sequence[Relative]]) -> Graph:
    """Lay out the graph. `numbers` is in descending order. A line to an older parent runs off the bottom."""
    rows = {number: row for row, number in enumerate(numbers)}
    drawn = {n: [p for p in parents[n] if p.number in rows or p.number < numbers[-1]] for n in numbers}
    lanes = _lanes(numbers, drawn)
    count = max(lanes.values(), default=0) + 1
    gap = min(LANE_PIXELS, MAX_PIXELS / count)

    def centre(number: int) -> tuple[float, float]:
        return round(LANE_PIXELS + lanes[number] * gap, 1), (rows.get(number, len(rows)) + 0.5) * ROW_PIXELS

    def path(number: int, parent: int) -> str:
        """Draw from the parent, so that the dashes of lines that share a lane line up."""
        (x, y), (parent_x, parent_y) = centre(number), centre(parent)
        turn = f"C{parent_x} {y + ROW_PIXELS / 4} {x} {y + ROW_PIXELS / 2} {x} {y}"
        return f"M{parent_x} {parent_y}V{y + ROW_PIXELS * 0.8}{turn}"

    return Graph(
        width=round(2 * LANE_PIXELS + (count - 1) * gap),
        height=len(rows) * ROW_PIXELS,
        nodes=[centre(number) for number in numbers],
        edges=[Edge(path(number, each.number), each) for number in numbers for each in drawn[number]],
    )


def _lanes(numbers: Sequence[int], parents: Mapping[int, Sequence[Relative]]) -> dict[int, int]:
    """Assign lanes. An entry holds its lane up to its newest child's row, so no line crosses a node."""
    lanes: dict[int, int] = {}
    held: set[int] = set()

    def take(number: int, preferred: int = 0) -> None:
        if number not in lanes:
            lanes[number] = preferred if preferred not in held else min(set(range(len(held) + 1)) - held)
            held.add(lanes[number])

    for number in numbers:
        take(number)
        held.remove(lanes[number])
        for parent in parents[number]:
            take(parent.number, lanes[number])
    return lanes
