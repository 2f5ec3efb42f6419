"""Checks that a plugin follows its contract. `podium check` runs them, and an author's tests can too."""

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
    SubmissionKind: (kinds.KindSubject, kinds.CHECKS),
    Scoring: (scorings.ScoringSubject, scorings.CHECKS),
    Schedule: (schedules.ScheduleSubject, schedules.CHECKS),
}


def conformance_checks(
    plugin: Plugin | type[Plugin], *, challenge: Challenge | None = None, sandbox: str = "auto"
) -> list[ConformanceCheck]:
    """Return the checks of a plugin's contract, without running them. `plugin` is a class or an instance.

    A submission kind, scoring or schedule is tested with `challenge`, or with each suitable installed one.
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
    """Return the checks of a sandbox backend. Call `run(sandbox)` on each."""
    from sandboxing.conformance import CASES

    return CASES
