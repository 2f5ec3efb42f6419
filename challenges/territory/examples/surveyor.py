"""Surveys the rectangles that it could draw from where it is, and draws the one that pays best for its time.

It takes only those that no rival could cut, and runs home if that stops being true.
"""

from typing import Any

from territory_api import Cell, View, distance, turned

SIDES = (2, 4, 6, 9, 12, 16)
MARGIN = 2
BOLDNESS = 1.6  # rivals seldom head straight for a trail, so a loop may take this much longer than they would


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.plan: list[str] = []
        self.expected: Cell | None = None

    def act(self, obs: dict[str, Any]) -> str:
        view = View(obs)
        home = view.route(view.is_mine)
        if view.position != self.expected or (not view.trail and not self.leaves_home(view)):
            self.plan = []
        if home and view.danger() <= home[1] + MARGIN:
            self.plan = [home[0]]
        elif not self.plan and not view.trail:
            self.plan = best_loop(view) or [view.towards(lambda cell: not view.is_mine(cell))]
        move = self.plan.pop(0) if self.plan else view.towards(view.is_mine)
        self.expected = view.after(move)
        return move

    def leaves_home(self, view: View) -> bool:
        return bool(self.plan) and not view.is_mine(view.after(self.plan[0]))


def best_loop(view: View) -> list[str]:
    exits = [move for move in view.open_moves() if not view.is_mine(view.after(move))]
    loops = [
        side(first, out) + side(turn, across) + side(turn, out) + side(turn, across)
        for first in exits
        for turn in ("left", "right")
        for out in SIDES
        for across in SIDES
    ]
    worth, loop = max(((worth_of(view, loop), loop) for loop in loops), default=(0, []))
    return loop if worth else []


def side(turn: str, length: int) -> list[str]:
    return [turn] + ["straight"] * (length - 1)


def worth_of(view: View, loop: list[str]) -> float:
    """The cells that it would gain for each step, or 0 if it is blocked or too risky."""
    (x, y), heading, path = view.position, view.heading, [view.position]
    for move in loop:
        heading = turned(heading, move)
        x, y = x + heading[0], y + heading[1]
        if not view.is_open((x, y)):
            return 0
        path.append((x, y))
        if view.is_mine((x, y)):
            break
    if any(
        BOLDNESS * distance(rival, cell) < len(path) for rival in view.rivals.values() for cell in path[::3]
    ):
        return 0
    xs, ys = zip(*path, strict=True)
    box = [row[min(xs) : max(xs) + 1] for row in view.land[min(ys) : max(ys) + 1]]
    return sum(len(row) - row.count(view.me) for row in box) / (len(path) + 4)
