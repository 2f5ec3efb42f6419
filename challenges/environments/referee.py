"""Plays an environment's episodes with the entries."""

import hashlib
import pickle
import random
from typing import Any

import env_api
from challenges.contracts.challenge import Steps
from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Turn
from challenges.environments import actions
from challenges.environments.episodes import Episodes, Views
from challenges.environments.replay import Episode

SEED_BITS = 31  # some environments take no larger seed
MAX_SEED_DIGITS = 100


def library_seed(seed: str) -> int:
    """Return the seed for `reset`: a whole number as it is, and other text as a number made from it."""
    is_number = seed.isascii() and seed.isdigit() and len(seed) <= MAX_SEED_DIGITS
    return int(seed) if is_number else _derived(seed, "environment") % 2**SEED_BITS


def _derived(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


class Referee:
    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        self._spaces = list(map(actions.describe, episodes.action_spaces))
        self._views: Views = {}

    def play(self, seed: str, index: int) -> Steps[Episode]:
        """Play the episode with this index among those of the seed. Only the first is given the seed."""
        episodes, given = self._episodes, None if index else library_seed(seed)
        setups = {
            seat: [
                pickle.dumps(
                    {"agent": name, "action_space": self._spaces[seat], "seed": _derived(seed, index, seat)}
                )
            ]
            for seat, name in enumerate(episodes.names)
        }
        yield Turn("reset", setups, is_setup=True)
        self._views, steps, rng = episodes.reset(given), [], random.Random(_derived(seed, index, "referee"))
        while self._views:
            messages = {seat: [pickle.dumps(tuple(view))] for seat, view in self._views.items()}
            replies = yield Turn("act", messages, check=self._action)
            for seat, reply in replies.items():
                if reply is None:  # it was illegal or late, or the entry is out
                    replies[seat] = env_api.sample(self._spaces[seat], self._views[seat].mask, rng)
            steps.append(list(replies.values()))
            self._views = episodes.step({seat: self._action(seat, each) for seat, each in replies.items()})
        return Episode(seed=None if given is None else str(given), steps=steps, returns=episodes.returns)

    def _action(self, seat: int, reply: Any) -> Any:
        try:
            return actions.to_action(
                self._spaces[seat], reply, self._episodes.binding_mask(self._views[seat])
            )
        except actions.Illegal as expected:
            detail = f"It must be {expected}, and was {reply!r:.60}."
            raise EntryFault("act() returned an illegal action.", detail) from None
