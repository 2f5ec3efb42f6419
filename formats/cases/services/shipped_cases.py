"""The cases that ship with a challenge. They are public, so they cannot be a real event's hidden cases."""

from functools import cached_property

from competitions import blobs
from competitions.models import Phase
from formats.cases.contracts import case as values
from formats.cases.contracts.case import Split, read_cases
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.models import Case, cases_in_force


class ShippedCases:
    def __init__(self, challenge: CaseChallenge | None) -> None:
        folder = challenge.cases if challenge else None
        self.by_name = {case.id: case for case in read_cases(folder)} if folder else {}

    def gives_away(self, case: values.Case) -> bool:
        """Whether a hidden case is a shipped one: with another name, or with its name and hidden files."""
        namesake = self.by_name.get(case.id)
        is_edited_copy = bool(namesake and case.hidden and namesake.hidden == case.hidden)
        is_copy = any(each.files == case.files for each in self.by_name.values())
        return case.split != Split.DEVELOPMENT and (is_copy or is_edited_copy)

    def given_away_in(self, phase: Phase) -> list[Case]:
        hidden = cases_in_force(phase).exclude(split=Split.DEVELOPMENT)
        return [
            case
            for case in hidden
            if case.digest in self._digests
            or (case.name in self.by_name and self.gives_away(case.as_value()))
        ]

    @cached_property
    def _digests(self) -> set[str]:
        return {blobs.digest_of(case.packed()) for case in self.by_name.values()}
