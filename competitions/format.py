"""A competition's four plugins, configured and checked against each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from challenges.contract import Challenge
from challenges.submission import SubmissionKind
from competitions.plugins import CHALLENGES, KINDS, SCHEDULES, SCORINGS, P, Registry
from competitions.schedules.contract import Schedule
from sandboxing import runtime
from sandboxing.contract import SandboxFailure
from scoring.contract import Measures, Scoring
from scoring.plugin import SettingsError


class Reviewing(StrEnum):
    OFF = "off"
    AUTO = "auto"
    REQUIRED = "required"


class Choice(BaseModel):
    """A plugin by name, and its settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    plugin: str
    settings: dict[str, Any] = {}

    def build(self, registry: Registry[P], base: P | None = None) -> P:
        plugin = registry.load(self.plugin)
        try:
            return plugin.configured(self.settings, base)
        except SettingsError as error:
            raise SettingsError(f"In the settings of the {registry.noun} {self.plugin!r}: {error}") from None


@dataclass(frozen=True)
class Format:
    challenges: Mapping[str, Challenge]  # by problem
    kinds: Mapping[str, SubmissionKind]  # by problem: the challenge's own, with the competition's settings
    scoring: Scoring
    schedule: Schedule

    @classmethod
    def assemble(
        cls, *, problems: Mapping[str, Choice], kind: Choice, scoring: Choice, schedule: Choice
    ) -> Self:
        """Raises SettingsError, with the reason, for settings or a pairing that cannot work."""
        if not problems:
            raise SettingsError("A competition needs at least one problem.")
        challenges = {problem: choice.build(CHALLENGES) for problem, choice in problems.items()}
        for problem, challenge in challenges.items():
            if type(challenge.entry) is not KINDS.load(kind.plugin):
                raise SettingsError(
                    f"The challenge {problems[problem].plugin!r} does not take the submission kind "
                    f"{kind.plugin!r}. It takes: {challenge.entry.summary()}"
                )
        kinds = {problem: kind.build(KINDS, challenge.entry) for problem, challenge in challenges.items()}
        assembled = cls(challenges, kinds, scoring.build(SCORINGS), schedule.build(SCHEDULES))
        assembled.scoring.tables(assembled.measures)
        return assembled

    def check_installed(self) -> None:
        """Raises SettingsError if entries are promised a library that is not there."""
        for kind in self.kinds.values():
            try:
                runtime.libraries(kind.required_libraries())
            except SandboxFailure as failure:
                raise SettingsError(str(failure)) from None

    @property
    def measures(self) -> Measures:
        return Measures({problem: challenge.metrics for problem, challenge in self.challenges.items()})
