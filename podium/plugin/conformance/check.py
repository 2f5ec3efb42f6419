"""A conformance check, and what it is run on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from challenges.contracts.challenge import Challenge
from competitions.plugins.registry import CHALLENGES, P
from sandboxing import backends
from sandboxing.contract import Sandbox, SandboxFailure
from scoring.plugin import SettingsError


class Breach(AssertionError):
    """A plugin does not keep to its contract. The text says how, and its cause is what the plugin raised."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Breach(otherwise)


@dataclass(frozen=True)
class ConformanceCheck:
    """One promise of a contract, for one plugin. As text it is the promise."""

    promise: str
    _probe: Callable[[], None]

    def __str__(self) -> str:
        return self.promise

    def run(self) -> None:
        """Raises Breach if the plugin does not keep it."""
        try:
            self._probe()
        except (Breach, SandboxFailure):
            raise
        except Exception as error:
            raise Breach(f"It raised {error!r}.") from error


class Subject(Generic[P]):
    """The plugin under test. Its checks share what is slow to make."""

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
        """The challenges to try it with, by name."""
        if self._partner:
            return {type(self._partner).__name__: self._partner}
        found = {}
        for name, challenge in CHALLENGES.usable().items():
            try:
                found[name] = challenge.configured({})
            except SettingsError:
                continue
        return found
