"""Turns an entry's reply, which is plain data, into an action of the environment's action space."""

from typing import Any

import numpy as np

from scoring.plugin import SettingsError

Description = dict[str, Any]  # of a space, as `env_api.action_space` gives it to an entry


class Illegal(ValueError):
    """A reply is not an action. The message says what is expected."""


def describe(space: Any) -> Description:
    """Return the space as plain data. Raises SettingsError if its actions cannot be sent as plain data."""
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        return {"type": "Discrete", "n": int(space.n), "start": int(space.start)}
    if isinstance(space, spaces.Tuple):
        return {"type": "Tuple", "spaces": list(map(describe, space.spaces))}
    if isinstance(space, spaces.Dict):
        return {"type": "Dict", "spaces": {name: describe(each) for name, each in space.spaces.items()}}
    if isinstance(space, spaces.Box):
        return {"type": "Box", "low": space.low, "high": space.high}
    if isinstance(space, spaces.MultiDiscrete):
        return {"type": "MultiDiscrete", "low": space.start, "high": space.start + space.nvec - 1}
    if isinstance(space, spaces.MultiBinary):
        low = np.zeros(space.shape, space.dtype)
        return {"type": "MultiBinary", "low": low, "high": low + 1}
    raise SettingsError(
        f"Podium cannot play the action space {space}. "
        "It plays Discrete, Box, MultiDiscrete and MultiBinary spaces, and Tuples and Dicts of those."
    )


def to_action(space: Description, reply: Any, mask: Any = None) -> Any:
    """Return the action that the reply stands for. Raises Illegal."""
    match space["type"]:
        case "Discrete":
            first, last = space["start"], space["start"] + space["n"] - 1
            if not (isinstance(reply, int | float) and first <= reply <= last and reply % 1 == 0):
                raise Illegal(f"a whole number from {first} to {last}")
            if mask is not None and not mask[int(reply) - first] and np.any(mask):
                raise Illegal("an action that the action mask allows")
            return int(reply)
        case "Tuple":
            if not (isinstance(reply, list) and len(reply) == len(space["spaces"])):
                raise Illegal(f"a tuple of {len(space['spaces'])} actions")
            return tuple(map(to_action, space["spaces"], reply))
        case "Dict":
            if not (isinstance(reply, dict) and reply.keys() == space["spaces"].keys()):
                raise Illegal(f"a dict with the keys {', '.join(space['spaces'])}")
            return {name: to_action(each, reply[name]) for name, each in space["spaces"].items()}
    return _to_array(space, reply)


def _to_array(space: Description, reply: Any) -> Any:
    low, high = space["low"], space["high"]
    try:
        values = np.array(reply)
    except ValueError:  # its rows differ in length
        values = np.array(None)
    if values.dtype.kind not in "biuf" or (values.shape != low.shape and not values.size == low.size == 1):
        raise Illegal(f"an array of numbers with the shape {low.shape}")
    values = values.reshape(low.shape)
    if low.dtype.kind == "f":  # a policy's output is often a little out of bounds
        largest = np.finfo(low.dtype).max
        return np.asarray(values.clip(low, high).clip(-largest, largest), low.dtype)
    if np.any((values < low) | (values > high) | (values % 1 != 0)):
        raise Illegal("an array of whole numbers within the bounds of the action space")
    return values.astype(low.dtype)
