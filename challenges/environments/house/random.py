"""Plays random legal actions."""

from typing import Any

import env_api


def act(observation: Any) -> Any:
    return env_api.random_action()
