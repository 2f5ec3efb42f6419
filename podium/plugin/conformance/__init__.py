"""Checks that a plugin keeps to its contract: what `podium check` runs, and an author's tests can."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from challenges.contracts.challenge import Challenge
from challenges.contracts.submission_kind import SubmissionKind
from competitions.schedules.contract import Schedule
from podium.plugin.conformance import challenges, kinds, schedules, scorings, settings
from podium.plugin.conformance.check import Breach, ConformanceCheck, Subject
from podium.plugin.conformance.example_game import ExampleGame
from scoring.contract import Scoring
from scoring.plugin import Plugin

if TYPE_CHECKING:
    from sandboxing.conformance.case import Case

__all__ = ["Breach", "ConformanceCheck", "conformance_checks", "sandbox_cases"]

SUITES: dict[type[Plugin], tuple[Any, Any]] = {
    Challenge: (ExampleGame, challenges.CHECKS),
    SubmissionKind: (kinds.KindExample, kinds.CHECKS),
    Scoring: (scorings.Pairings, scorings.CHECKS),
    Schedule: (schedules.Pairings, schedules.CHECKS),
}


def conformance_checks(
    plugin: Plugin | type[Plugin], *, challenge: Challenge | None = None, sandbox: str = "auto"
) -> list[ConformanceCheck]:
    """The checks of a plugin's contract, for a class or for an instance with its settings. None has run yet.

    A kind, a scoring or a schedule is tried with `challenge`, or else with the installed ones that suit it.
    """
    given = plugin if isinstance(plugin, type) else type(plugin)
    for contract, (subject_type, checks) in SUITES.items():
        if issubclass(given, contract):
            subject: Subject[Any] = subject_type(plugin, challenge, sandbox)
            return [
                ConformanceCheck(each.__name__.replace("_", " "), partial(each, subject))
                for each in (*settings.CHECKS, *checks)
            ]
    raise TypeError(f"{given.__name__} is not a Challenge, SubmissionKind, Scoring or Schedule.")


def sandbox_cases() -> "Sequence[Case]":
    """The checks of a sandbox backend. Each has `run(sandbox)`."""
    from sandboxing.conformance import CASES

    return CASES
