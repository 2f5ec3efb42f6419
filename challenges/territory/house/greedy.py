"""Draws big loops, and never looks at its rivals."""

import random
from typing import Any

from territory_api import View


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.dice = random.Random(config["seed"])
        self.side, self.turn = 0, "left"

    def act(self, obs: dict[str, Any]) -> str:
        view = View(obs)
        if not view.trail:
            self.side, self.turn = self.dice.randint(7, 12), self.dice.choice(["left", "right"])
            return view.towards(lambda cell: not view.is_mine(cell))
        move = self.turn if view.trail % self.side == 0 else "straight"
        is_on_course = view.trail < 3 * self.side and move in view.open_moves()
        return move if is_on_course else view.towards(view.is_mine)
