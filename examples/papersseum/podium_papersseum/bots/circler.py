"""Runs in squares, which grow a little each time that it comes home."""

from typing import Any

from papersseum import channels

STRAIGHT, RIGHT = 0, 2


class Agent:
    def reset(self, config: dict[str, Any]) -> None:
        self.side, self.steps_away = 4, 0

    def act(self, obs: dict[str, Any]) -> int:
        if obs["local"][channels.OWN_TERRITORY, 15, 15]:
            self.side = min(12, self.side + (self.steps_away > 0))
            self.steps_away = 0
            return STRAIGHT
        self.steps_away += 1
        return STRAIGHT if self.steps_away % self.side else RIGHT
