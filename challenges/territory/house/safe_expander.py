"""Adds small loops to its land, and runs home whenever a rival could get to its trail first."""

import random
from typing import Any

from territory_api import View

MARGIN = 3


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.dice = random.Random(config["seed"])
        self.side, self.turn = 0, "left"

    def act(self, obs: dict[str, Any]) -> str:
        view = View(obs)
        home = view.route(view.is_mine)
        if home and view.danger() <= home[1] + MARGIN:
            return home[0]
        if not view.trail:
            self.side, self.turn = self.dice.randint(3, 5), self.dice.choice(["left", "right"])
            return view.towards(lambda cell: not view.is_mine(cell))
        move = self.turn if view.trail % self.side == 0 else "straight"
        return (
            move if view.trail <= 2 * self.side and move in view.open_moves() else view.towards(view.is_mine)
        )
