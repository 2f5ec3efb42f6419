"""A convenient reading of an observation. Entries may import this module, and need not.

A cell is `(x, y)`, and a heading is `(dx, dy)`, with y growing downwards.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

Cell = tuple[int, int]
MOVES = ("straight", "left", "right")


def turned(heading: Cell, move: str) -> Cell:
    dx, dy = heading
    return (dx, dy) if move == "straight" else (dy, -dx) if move == "left" else (-dy, dx)


def distance(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


class View:
    """The arena from one bot's seat."""

    def __init__(self, obs: dict[str, Any]) -> None:
        self.me: str = obs["me"]
        self.land: list[str] = obs["land"]
        self.trails: list[str] = obs["trails"]
        self.position: Cell = tuple(obs["bots"][self.me]["position"])
        self.heading: Cell = tuple(obs["bots"][self.me]["heading"])
        self.trail: int = obs["bots"][self.me]["trail"]
        self.rivals: dict[str, Cell] = {
            mark: tuple(bot["position"]) for mark, bot in obs["bots"].items() if mark != self.me
        }

    def after(self, move: str) -> Cell:
        dx, dy = turned(self.heading, move)
        return self.position[0] + dx, self.position[1] + dy

    def is_mine(self, cell: Cell) -> bool:
        return self.land[cell[1]][cell[0]] == self.me

    def is_open(self, cell: Cell) -> bool:
        """Whether it is neither wall nor your own trail."""
        return self.land[cell[1]][cell[0]] != "#" and self.trails[cell[1]][cell[0]] != self.me

    def open_moves(self) -> list[str]:
        return [move for move in MOVES if self.is_open(self.after(move))]

    def trail_of(self, mark: str) -> list[Cell]:
        rows = ((y, row) for y, row in enumerate(self.trails) if mark in row)
        return [(x, y) for y, row in rows for x, cell in enumerate(row) if cell == mark]

    def danger(self) -> int:
        """The fewest steps in which a rival could reach your trail, or you."""
        exposed = [self.position, *self.trail_of(self.me)]
        return min((distance(rival, cell) for rival in self.rivals.values() for cell in exposed), default=999)

    def route(self, is_goal: Callable[[Cell], bool], most_steps: int = 999) -> tuple[str, int] | None:
        """The first move and the length of a shortest open way to a goal."""
        frontier = deque((self.after(move), move, 1) for move in self.open_moves())
        seen = {self.position, *(cell for cell, _, _ in frontier)}
        while frontier:
            (x, y), move, steps = frontier.popleft()
            if is_goal((x, y)):
                return move, steps
            for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if cell not in seen and steps < most_steps and self.is_open(cell):
                    seen.add(cell)
                    frontier.append((cell, move, steps + 1))
        return None

    def towards(self, is_goal: Callable[[Cell], bool]) -> str:
        """The move towards the nearest goal, or any open one if there is no way."""
        found = self.route(is_goal)
        return found[0] if found else [*self.open_moves(), "straight"][0]
