"""What this app asks of the one that keeps the boards, which it may not import."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings

from competitions.models import Phase, Submission
from scoring.board import Cell, Row
from scoring.ledger import Result
from scoring.standings import Standings


class BoardStore(Protocol):
    """The board that it keeps is the public's. What a method says of hidden results, it says so."""

    def refresh(self, phase: Phase) -> None:
        """Bring the phase's board up to date. Called under the competition's lock, after any change."""

    def cells(self, submissions: Sequence[Submission]) -> Mapping[int, Mapping[str, Cell]]:
        """What the board says of each submission, such as its points, by primary key."""

    def strengths(self, phase: Phase, teams: Iterable[int]) -> Mapping[int, float]:
        """How strong the scoring takes each of these teams to be."""

    def ranking(self, phase: Phase) -> Sequence[int]:
        """The teams that have an official place, best first."""

    def record_entry(self, phase: Phase) -> int | None:
        """The number of the submission that holds the record, if there is one."""

    def best_entries(self, phase: Phase, teams: Sequence[int] | None = None) -> Mapping[int, int]:
        """By team, the number of the submission that stands for it in the standings, hidden or not."""

    def final(self, phase: Phase) -> Sequence[tuple[int | None, Row]]:
        """The final's ranks and rows as they would be now, whether or not it is published or hidden."""

    def standings(self, phase: Phase, proposed: Sequence[Result] = ()) -> Sequence[Standings]:
        """All the tables, with hidden results, as they would be with these results at the ledger's end."""


def board_store() -> BoardStore:
    return cast(BoardStore, import_module(settings.PODIUM_BOARD_STORE))
