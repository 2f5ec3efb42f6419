"""Finds plugins by their entry points. The built-in ones are found the same way as anyone's."""

from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from challenges.contract import Challenge
from challenges.submission import SubmissionKind
from competitions.schedules.contract import Schedule
from scoring.contract import Scoring
from scoring.plugin import Plugin, SettingsError

P = TypeVar("P", bound=Plugin)


class Registry(Generic[P]):
    def __init__(self, noun: str, group: str, contract: type[P]) -> None:
        self.noun = noun
        self._group = group
        self._contract = contract
        self._loaded: dict[str, type[P]] = {}

    @cached_property
    def _points(self) -> dict[str, EntryPoint]:
        return {point.name: point for point in entry_points(group=self._group)}

    def names(self) -> list[str]:
        return sorted(self._points)

    def load(self, name: str) -> type[P]:
        """The plugin's class. Raises SettingsError if it is missing or broken."""
        if name not in self._loaded:
            self._loaded[name] = self._imported(name)
        return self._loaded[name]

    def _imported(self, name: str) -> type[P]:
        if name not in self._points:
            raise SettingsError(f"No {self.noun} {name!r} is installed. There is: {', '.join(self.names())}.")
        try:
            plugin = self._points[name].load()
        except Exception as error:
            raise SettingsError(
                f"The {self.noun} {name!r} is installed but does not load: {error!r}."
            ) from error
        if not (isinstance(plugin, type) and issubclass(plugin, self._contract)):
            raise SettingsError(f"The {self.noun} {name!r} is not a subclass of {self._contract.__name__}.")
        return plugin


CHALLENGES = Registry("challenge", "podium.challenges", Challenge)  # type: ignore[type-abstract]
KINDS = Registry("submission kind", "podium.kinds", SubmissionKind)  # type: ignore[type-abstract]
SCORINGS = Registry("scoring", "podium.scorings", Scoring)  # type: ignore[type-abstract]
SCHEDULES = Registry("schedule", "podium.schedules", Schedule)  # type: ignore[type-abstract]
