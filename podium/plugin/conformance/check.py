"""The base classes of the conformance checks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from challenges.contracts.challenge import Challenge
from competitions.plugins.registry import CHALLENGES, P
from sandboxing import backends
from sandboxing.contract import Sandbox, SandboxFailure
from scoring.plugin import SettingsError


class Breach(AssertionError):
    """A plugin breaks its contract. The message says how, and `__cause__` is what the plugin raised."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Breach(message)


@dataclass(frozen=True)
class ConformanceCheck:
    """A check that one plugin keeps one promise of its contract. `str(check)` is the promise."""

    promise: str
    _probe: Callable[[], None]

    def __str__(self) -> str:
        return self.promise

    def run(self) -> None:
        """Run the check. Raises Breach if the plugin breaks the promise."""
        try:
            self._probe()
        except (Breach, SandboxFailure):
            raise
        except Exception as error:
            raise Breach(f"It raised {error!r}.") from error


class Subject(Generic[P]):
    """The plugin under test, with the slow fixtures that its checks share."""

    def __init__(self, given: P | type[P], partner: Challenge | None, sandbox: str) -> None:
        self._given, self._partner, self.sandbox_name = given, partner, sandbox

    @cached_property
    def plugin(self) -> P:
        require(not (defects := self._given.defects()), " ".join(defects))
        if not isinstance(self._given, type):
            return self._given
        try:
            return self._given.configured({})
        except SettingsError as error:
            raise Breach(f"It needs settings to be checked with. {error}") from None

    @cached_property
    def sandbox(self) -> Sandbox:
        return backends.choose(self.sandbox_name)

    @cached_property
    def partners(self) -> dict[str, Challenge]:
        """Return the challenges to test the plugin with, by name."""
        if self._partner:
            return {type(self._partner).__name__: self._partner}
        found = {}
        for name, challenge in CHALLENGES.usable().items():
            with suppress(SettingsError):
                found[name] = challenge.configured({})
        return found
