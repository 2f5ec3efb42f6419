"""A first bot: it drives three sides of a square outside its land, and so comes home with what is inside.

It never looks at its rivals. Teach it to run home when one comes near, or to cut their trails.
"""

from typing import Any

SIDE = 5


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.me = config["me"]

    def act(self, obs: dict[str, Any]) -> str:
        me = obs["bots"][self.me]
        (x, y), (dx, dy) = me["position"], me["heading"]
        steps = {"straight": (dx, dy), "right": (-dy, dx), "left": (dy, -dx)}
        at_a_corner = me["trail"] in (SIDE, 2 * SIDE, 3 * SIDE + 2, 4 * SIDE + 2)
        for move in ("right", "straight", "left") if at_a_corner else ("straight", "right", "left"):
            to_x, to_y = x + steps[move][0], y + steps[move][1]
            if obs["land"][to_y][to_x] != "#" and obs["trails"][to_y][to_x] != self.me:
                return move
        return "straight"
