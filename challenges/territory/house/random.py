"""Wanders. It avoids only what would end it on the next step."""

import random
from typing import Any

WEIGHTS = {"straight": 4, "left": 1, "right": 1}


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.me = config["me"]
        self.dice = random.Random(config["seed"])

    def act(self, obs: dict[str, Any]) -> str:
        (x, y), (dx, dy) = obs["bots"][self.me]["position"], obs["bots"][self.me]["heading"]
        cells = {"straight": (x + dx, y + dy), "left": (x + dy, y - dx), "right": (x - dy, y + dx)}
        safe = [
            move
            for move, (column, row) in cells.items()
            if obs["land"][row][column] != "#" and obs["trails"][row][column] != self.me
        ]
        return self.dice.choices(safe, [WEIGHTS[move] for move in safe])[0] if safe else "straight"
