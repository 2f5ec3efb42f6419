"""What an entry can ask about its environment. The functions work inside `reset()` and `act()`."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

rng = random.Random()
"""Random numbers that repeat when a game is played again. They tell nothing about the environment's."""

_state: dict[str, Any] = {}  # the referee's messages fill it


def agent() -> Any:
    """Return the name of the agent that you play, such as "player_0"."""
    return _state["agent"]


def action_space() -> dict[str, Any]:
    """Describe your actions. The key "type" names the Gymnasium space, and decides the other keys.

    Discrete has "start" and "n". Box, MultiDiscrete and MultiBinary have the arrays "low" and "high", which
    are both allowed values. Tuple and Dict have "spaces".
    """
    return dict(_state["action_space"])


def legal_actions() -> list[int]:
    """Return the actions that the action mask allows now. The list is empty unless the space is Discrete."""
    space, mask = _state["action_space"], _state.get("mask")
    if space["type"] != "Discrete":
        return []
    return [space["start"] + each for each in _allowed(space, mask)]


def random_action() -> Any:
    """Return a random legal action."""
    return sample(_state["action_space"], _state.get("mask"), rng)


def sample(space: dict[str, Any], mask: Any, source: random.Random) -> Any:
    """Return a random action of any space, as plain data."""
    match space["type"]:
        case "Discrete":
            return space["start"] + source.choice(_allowed(space, mask))
        case "Tuple":
            return [sample(each, None, source) for each in space["spaces"]]
        case "Dict":
            return {name: sample(each, None, source) for name, each in space["spaces"].items()}
    bounds = zip(space["low"].ravel().tolist(), space["high"].ravel().tolist(), strict=True)
    return np.reshape([_between(low, high, source) for low, high in bounds], space["low"].shape).tolist()


def _allowed(space: dict[str, Any], mask: Any) -> Sequence[int]:
    return np.flatnonzero(mask).tolist() if mask is not None and np.any(mask) else range(space["n"])


def _between(low: float, high: float, source: random.Random) -> float:
    if isinstance(low, int) and isinstance(high, int):
        return source.randint(low, high)
    return source.uniform(low, high) if np.isfinite(high - low) else min(max(source.gauss(), low), high)
