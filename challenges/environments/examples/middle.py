"""Prefers the middle of the legal actions. On a board, that is often a central square or column."""

from typing import Any

import env_api


def act(observation: Any) -> Any:
    if not (legal := env_api.legal_actions()):
        return env_api.random_action()
    return legal[round(env_api.rng.betavariate(8, 8) * (len(legal) - 1))]
