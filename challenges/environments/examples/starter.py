"""Plays random legal actions, in any environment. Replace the body of `act` with your own policy."""

from typing import Any

import env_api


def reset() -> None:
    """Called before each episode. You may leave it out."""


def act(observation: Any) -> Any:
    return env_api.random_action()
