"""Chooses a random action, and repeats it for as long as it is legal."""

from typing import Any

import env_api

chosen: list[Any] = []


def reset() -> None:
    chosen.clear()


def act(observation: Any) -> Any:
    legal = env_api.legal_actions()
    if not chosen or (legal and chosen[-1] not in legal):
        chosen.append(env_api.random_action())
    return chosen[-1]
