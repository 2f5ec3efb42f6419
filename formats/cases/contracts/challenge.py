"""A challenge that is played once for each of the organizer's cases."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from challenges.contracts.challenge import Challenge, Game, Steps
from challenges.contracts.requests import Grade, Judgement
from challenges.files.archive import ArchiveError
from formats.cases.contracts.case import Case, CaseError, Split
from sandboxing import runtime
from sandboxing.files import Files
from scoring.contract import CaseCounts, Measures


@dataclass(frozen=True)
class Proof:
    """The result of trying a case without an agent."""

    flaws: tuple[str, ...] = ()
    fresh_files: Files = field(default_factory=dict)  # files that `podium cases prove --write` saves


class CaseChallenge(Challenge):
    """A challenge that is played once for each case, which it finds in `game.case`.

    The organizer uploads the cases, so they are the place for hidden data.
    """

    extension = "cases"
    schedule_needed = "is played on cases, so it needs a schedule that runs each case"
    local_runner = "formats.cases.local_runner:CaseRunner"

    grades: ClassVar[Mapping[str, str]] = {}
    """The challenge's own grades, in addition to `Grade`, each with its character in the grid."""

    cases: ClassVar[Path | None] = None
    """A folder of sample cases. A new competition gets the development cases, and a demo or rehearsal all."""

    case_guide: ClassVar[str] = ""
    """What a case's folder holds, for the page on which an organizer adds cases."""

    @classmethod
    def defects(cls) -> list[str]:
        long = (f"The grade {each!r} has more than 16 characters." for each in cls.grades if len(each) > 16)
        return [*super().defects(), *long]

    def check_case(self, case: Case) -> None:
        """Raise CaseError if the case is not valid for this challenge. It runs on upload, so keep it fast."""

    def tools_for(self, case: Case) -> tuple[str, ...]:
        """Return the programs needed to judge the case. A sample case is left out if one is missing."""
        return ()

    def prove(self, case: Case) -> Steps[Proof]:
        """Check, without an agent, that the case is sound."""
        yield from ()
        return Proof()

    def measures(self, measures: Measures) -> Measures:
        return replace(measures, cases=CaseCounts())

    def default_judgement(self, has_failed: bool) -> Judgement:
        return Judgement(Grade.FAILED if has_failed else Grade.SUCCEEDED)

    def with_archived_input(self, game: Game, name: str, split: str, content: bytes) -> Game:
        try:
            return on_case(game, Case.unpacked(name, Split(split), content))
        except CaseError as error:
            raise ArchiveError(str(error)) from None

    def checked(self, cases: Iterable[Case]) -> Iterator[Case]:
        """Yield each case after checking it. Raises CaseError with the name of an invalid case."""
        for case in cases:
            try:
                self.check_case(case)
            except CaseError as error:
                raise CaseError(f"In the case {case.split}/{case.id}: {error}") from None
            yield case

    def missing_tools(self, case: Case) -> list[str]:
        return [tool for tool in self.tools_for(case) if not shutil.which(tool, path=runtime.PATH)]


def on_case(game: Game, case: Case) -> Game:
    """Return the game with the case as its input, and the case's id as its only seed."""
    return Game((case.id,), game.seats, game.trial, game.secret, case=case)
