"""Runs in the entry's sandbox. Pickles go only this way, from the referee, and replies are JSON."""

import pickle
from typing import Any

import env_api


def reset(entry: Any, message: bytes) -> None:
    env_api._state.update(pickle.loads(message), mask=None)
    env_api.rng.seed(env_api._state.pop("seed"))
    if callable(own := getattr(entry, "reset", None)):
        own()


def act(entry: Any, message: bytes) -> Any:
    observation, env_api._state["mask"] = pickle.loads(message)
    return entry.act(observation)
