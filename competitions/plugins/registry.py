"""Finds plugins by their entry points. Built-in plugins are found the same way as any other."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from challenges.contracts.challenge import Challenge
from challenges.contracts.submission_kind import SubmissionKind
from competitions.plugins.extension_apps import extension_apps
from competitions.schedules.contract import Schedule
from sandboxing.installed import Group, Unusable
from scoring.contract import Scoring
from scoring.plugin import Plugin, SettingsError

P = TypeVar("P", bound=Plugin)


class PluginFault(Unusable, SettingsError):
    """A plugin is broken in a way that no settings can fix."""


class Registry(Group, Generic[P]):
    def __init__(self, noun: str, group: str, contract: type[P]) -> None:
        super().__init__(noun, group)
        self.contract = contract
        self._loaded: dict[str, type[P]] = {}
        self._faults: dict[str, tuple[str, str]] = {}  # so that requests do not repeat a broken import

    def load(self, name: str) -> type[P]:
        """Return the plugin's class. Raises PluginFault if it is missing or broken."""
        if name not in self._loaded and name not in self._faults:
            try:
                self._loaded[name] = self._checked(name, self.imported(name))
            except Unusable as fault:
                if name not in self.names():
                    raise PluginFault(fault.brief, fault.cause) from None
                self._faults[name] = fault.brief, fault.cause
        if name in self._faults:
            raise PluginFault(*self._faults[name])
        return self._loaded[name]

    def usable(self) -> dict[str, type[P]]:
        found = {}
        for name in self.names():
            with suppress(PluginFault):
                found[name] = self.load(name)
        return found

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Turn any exception from the plugin's code, except a SettingsError, into a PluginFault."""
        try:
            yield
        except SettingsError:
            raise
        except Exception as error:
            raise PluginFault(f"The {self.noun} {name!r} has a bug.", f"It raised {error!r}.") from error

    def _checked(self, name: str, plugin: object) -> type[P]:
        brief = f"The {self.noun} {name!r} does not keep to its contract."
        if not (isinstance(plugin, type) and issubclass(plugin, self.contract)):
            raise Unusable(brief, f"It is not a subclass of {self.contract.__name__}.")
        needed = [plugin.extension] if isinstance(plugin.extension, str) else plugin.extension
        if missing := [each for each in needed if each and each not in extension_apps()]:
            brief = f"The {self.noun} {name!r} needs the extension {missing[0]!r}."
            raise Unusable(brief, "Install it, or remove it from PODIUM_DISABLED_EXTENSIONS.")
        if defects := plugin.defects():
            raise Unusable(brief, " ".join(defects))
        return plugin


CHALLENGES = Registry("challenge", "podium.challenges", Challenge)
KINDS = Registry("submission kind", "podium.kinds", SubmissionKind)
SCORINGS = Registry("scoring", "podium.scorings", Scoring)
SCHEDULES = Registry("schedule", "podium.schedules", Schedule)
PRESETS = Group("preset", "podium.presets")
