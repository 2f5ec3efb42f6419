"""A challenge that is played once for each of the organizer's cases."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from challenges.cases.case import Case, CaseError
from challenges.contract import Challenge, Steps
from sandboxing import runtime
from sandboxing.files import Files


@dataclass(frozen=True)
class Proof:
    """What came of trying a case with no agent."""

    flaws: tuple[str, ...] = ()
    fresh_files: Files = field(default_factory=dict)  # those that the case takes from such a try


class CaseChallenge(Challenge):
    """A challenge that is played once for each case, which it finds in `game.case`.

    The organizer uploads the cases, so they are the place for hidden data.
    """

    cases: ClassVar[Path | None] = None
    """A folder of sample cases. A new competition gets the development cases, and a demo or rehearsal all."""

    def check_case(self, case: Case) -> None:
        """Raise CaseError if this is not a case of the challenge. It runs on upload: be quick."""

    def tools_for(self, case: Case) -> tuple[str, ...]:
        """The programs that judging it needs. One of `cases` is left out where they are not installed."""
        return ()

    def prove(self, case: Case) -> Steps[Proof]:
        """Show, with no agent, that the case is sound."""
        yield from ()
        return Proof()

    def checked(self, cases: Iterable[Case]) -> Iterator[Case]:
        """Raises CaseError, which names the case."""
        for case in cases:
            try:
                self.check_case(case)
            except CaseError as error:
                raise CaseError(f"In the case {case.split}/{case.id}: {error}") from None
            yield case

    def missing_tools(self, case: Case) -> list[str]:
        return [tool for tool in self.tools_for(case) if not shutil.which(tool, path=runtime.PATH)]
