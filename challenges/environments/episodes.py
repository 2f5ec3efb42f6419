"""Gives Gymnasium's API and PettingZoo's two APIs one interface, in which agents are numbered seats."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

MASK = "action_mask"


class View(NamedTuple):
    """What a seat gets before it acts."""

    observation: Any
    mask: Any  # from the observation or the info; None if there is none


Views = dict[int, View]  # by seat, for those that act next; empty once the episode is over


def _view(observation: Any, info: Mapping[str, Any]) -> View:
    is_masked = isinstance(observation, Mapping) and MASK in observation
    return View(observation, observation[MASK] if is_masked else info.get(MASK))


class Episodes(ABC):
    """An environment, and each seat's return in its current episode."""

    def __init__(self, env: Any, max_steps: int) -> None:
        self.env, self.max_steps, self.steps = env, max_steps, 0
        self.names, self.observation_spaces, self.action_spaces = self._agents()
        self.seats = {name: seat for seat, name in enumerate(self.names)}
        self.returns = [0.0] * len(self.names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.env.close()

    def binding_mask(self, view: View) -> Any:
        """Return the mask outside which an action is illegal, if there is one."""
        return view.mask

    def reset(self, seed: int | None) -> Views:
        self.returns, self.steps = [0.0] * len(self.names), 0
        return self._reset(seed)

    def step(self, actions: Mapping[int, Any]) -> Views:
        self.steps += 1
        views = self._step(actions)
        return views if self.steps < self.max_steps else {}

    def _agents(self) -> tuple[list[Any], list[Any], list[Any]]:
        names = list(self.env.possible_agents)
        return names, list(map(self.env.observation_space, names)), list(map(self.env.action_space, names))

    @abstractmethod
    def _reset(self, seed: int | None) -> Views: ...

    @abstractmethod
    def _step(self, actions: Mapping[int, Any]) -> Views: ...


class SoloEpisodes(Episodes):
    def binding_mask(self, view: View) -> Any:
        return None  # Gymnasium's masks are advice: its environments accept any action of the space

    def _agents(self) -> tuple[list[Any], list[Any], list[Any]]:
        return ["agent"], [self.env.observation_space], [self.env.action_space]

    def _reset(self, seed: int | None) -> Views:
        return {0: _view(*self.env.reset(seed=seed))}

    def _step(self, actions: Mapping[int, Any]) -> Views:
        observation, reward, is_terminated, is_truncated, info = self.env.step(actions[0])
        self.returns[0] += float(reward)
        return {} if is_terminated or is_truncated else {0: _view(observation, info)}


class TurnEpisodes(Episodes):
    """PettingZoo's AEC API, in which one agent acts at a time."""

    def _reset(self, seed: int | None) -> Views:
        self.env.reset(seed=seed)
        return self._next_turn()

    def _step(self, actions: Mapping[int, Any]) -> Views:
        self.env.step(*actions.values())
        views = self._next_turn()
        if self.steps >= self.max_steps:  # the others get no further turn in which to collect their rewards
            for name in (each for each in self.env.agents if self.seats[each] not in views):
                self.returns[self.seats[name]] += float(self.env._cumulative_rewards[name])
        return views

    def _next_turn(self) -> Views:
        while self.env.agents:
            seat = self.seats[self.env.agent_selection]
            observation, reward, is_terminated, is_truncated, info = self.env.last()
            self.returns[seat] += float(reward)
            if not (is_terminated or is_truncated):
                return {seat: _view(observation, info)}
            self.env.step(None)
        return {}


class ParallelEpisodes(Episodes):
    def _reset(self, seed: int | None) -> Views:
        return self._views(*self.env.reset(seed=seed))

    def _step(self, actions: Mapping[int, Any]) -> Views:
        observations, rewards, *_, infos = self.env.step(
            {self.names[seat]: each for seat, each in actions.items()}
        )
        for name, reward in rewards.items():
            self.returns[self.seats[name]] += float(reward)
        return self._views(observations, infos)

    def _views(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> Views:
        return {self.seats[name]: _view(observations[name], infos.get(name, {})) for name in self.env.agents}
