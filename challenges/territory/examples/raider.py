"""Expands with care, and strikes at any trail that it can reach before its owner is home."""

import random
from typing import Any

from territory_api import Cell, View, distance

MARGIN = 3
REACH = 10


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.dice = random.Random(config["seed"])
        self.side, self.turn = 0, "left"

    def act(self, obs: dict[str, Any]) -> str:
        view = View(obs)
        return self.strike(view) or self.retreat(view) or self.expand(view)

    def strike(self, view: View) -> str | None:
        for mark, head in view.rivals.items():
            trail = set(view.trail_of(mark)) - {head}
            if any(distance(view.position, cell) <= REACH for cell in trail):
                way = view.route(trail.__contains__, min(REACH, steps_home(view, mark, head)))
                if way and way[1] < view.danger():
                    return way[0]
        return None

    def retreat(self, view: View) -> str | None:
        home = view.route(view.is_mine)
        return home[0] if home and view.danger() <= home[1] + MARGIN else None

    def expand(self, view: View) -> str:
        if not view.trail:
            self.side, self.turn = self.dice.randint(5, 8), self.dice.choice(["left", "right"])
            return view.towards(lambda cell: not view.is_mine(cell))
        move = "straight" if view.trail % self.side else self.turn
        if view.trail > 2 * self.side or move not in view.open_moves():
            return view.towards(view.is_mine)
        return move


def steps_home(view: View, mark: str, head: Cell) -> int:
    """The fewest steps in which that rival could be on its land."""
    rows = ((y, row) for y, row in enumerate(view.land) if mark in row)
    cells = ((x, y) for y, row in rows for x in (row.find(mark, head[0]), row.rfind(mark, 0, head[0] + 1)))
    return min(distance(head, cell) for cell in cells if cell[0] >= 0)
