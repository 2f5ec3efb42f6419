"""Runs in each bot's sandbox. It makes the observation there, from a state that is far smaller."""

from pathlib import Path
from typing import Any

from papersseum import observation
from papersseum.sandbox.protocol import decode_state

own: dict[str, int] = {}


def reset(agent: Any, config: dict[str, Any]) -> None:
    own["pid"] = config["pid"]
    agent.reset(config | {"weights_dir": str(Path.cwd())})


def act(agent: Any, state: bytes) -> int:
    move = agent.act(_observe(decode_state(state)[1], own["pid"]))
    if isinstance(move, bool) or move not in (0, 1, 2):
        raise ValueError(f"act() must return 0, 1 or 2, not {move!r:.50}.")
    return int(move)


def _observe(state: Any, pid: int) -> Any:
    """The library's own observation. It asks twice for the same planes, which are made only once here."""
    make = observation.global_planes
    planes = make(state, pid)
    observation.global_planes = lambda *_: planes
    try:
        return observation.observe(state, pid)
    finally:
        observation.global_planes = make
