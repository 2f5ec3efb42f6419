"""Finds an environment in its library's registry, and makes it. Neither library is imported until then."""

import importlib
import json
import os
import warnings
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from challenges.environments.episodes import Episodes, ParallelEpisodes, SoloEpisodes, TurnEpisodes
from scoring.plugin import SettingsError, did_you_mean

MODULES_VARIABLE = "PODIUM_ENVIRONMENT_MODULES"
Api = Literal["gymnasium", "aec", "parallel"]


class Environment(BaseModel):  # type: ignore[no-redef]  # pydantic's mypy plugin has a `kwargs` too
    """All that is needed to make an environment. A replay stores it."""

    api: Api
    env: str
    kwargs: dict[str, Any]
    max_steps: int

    def open(self, *, renders: bool = False) -> Episodes:
        """Make the environment. Raises SettingsError if that fails."""
        spec = find(self.api, self.env)
        if "render_mode" in self.kwargs:
            raise SettingsError("Leave render_mode out of kwargs. Podium sets it when it draws a replay.")
        kwargs = self.kwargs | ({"render_mode": "rgb_array"} if renders else {})
        try:
            with warnings.catch_warnings(action="ignore"):
                if self.api == "gymnasium":
                    return SoloEpisodes(_library(self.api).make(spec, **kwargs), self.max_steps)
                env = _library(self.api).make(self.api, spec, **kwargs)
                return (TurnEpisodes if self.api == "aec" else ParallelEpisodes)(env, self.max_steps)
        except Exception as error:  # the environment's own code, which may raise anything
            raise SettingsError(f"{self.env} cannot be made. {type(error).__name__}: {error}") from None

    def agents(self) -> tuple["Agent", ...]:
        """Describe the agent in each seat. Raises SettingsError if Podium cannot play the environment."""
        return _agents(json.dumps(self.model_dump()))


class Agent(NamedTuple):
    name: str
    observation_space: str
    action_space: str


def registered(api: Api) -> Mapping[str, Any]:
    library = _library(api)
    return dict(library.registry if api == "gymnasium" else getattr(library, f"{api}_registry"))


def lookup(api: Api, name: str) -> Any:
    """Return the environment's spec, or None. The libraries' own lookup would import a module by name."""
    spellings = (name, "-v".join(name.rsplit("_v", 1)))  # PettingZoo takes both
    return next(filter(None, map(registered(api).get, spellings)), None)


def find(api: Api, name: str) -> Any:
    if spec := lookup(api, name):
        return spec
    names = registered(api)
    endings = [each for each in names if each.endswith("/" + "-v".join(name.rsplit("_v", 1)))]
    advice = did_you_mean(endings[0] if endings else name, names) or (
        f"To use one from another package, the server's operator names its module in {MODULES_VARIABLE}."
    )
    kind = {"gymnasium": "Gymnasium", "aec": "PettingZoo AEC", "parallel": "PettingZoo parallel"}[api]
    raise SettingsError(f"There is no {kind} environment {name[:100]!r}. {advice}")


@cache
def _library(api: Api) -> Any:
    if not find_spec(name := "gymnasium" if api == "gymnasium" else "pettingzoo"):
        raise SettingsError(f"{name} is not installed. Install Podium's extra `environments`.")
    # pygame would otherwise print a greeting, look for a screen, and take over SIGTERM.
    os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy", SDL_NO_SIGNAL_HANDLERS="1")
    for module in os.environ.get(MODULES_VARIABLE, "").replace(",", " ").split():
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise SettingsError(
                f"{MODULES_VARIABLE} names {module}, which cannot be imported: {error}."
            ) from None
    library = importlib.import_module(name)
    os.environ["SDL_AUDIODRIVER"] = "dummy"  # after the import, in which PettingZoo sets it
    return library


@lru_cache(maxsize=64)
def _agents(environment: str) -> tuple[Agent, ...]:
    from challenges.environments import actions  # it imports NumPy, which the web process seldom needs

    with Environment.model_validate_json(environment).open() as episodes:
        for space in episodes.action_spaces:
            actions.describe(space)
        spaces = zip(episodes.names, episodes.observation_spaces, episodes.action_spaces, strict=True)
        return tuple(Agent(*map(str, each)) for each in spaces)
