"""The interface to the `leaderboards` app, which `competitions` may not import."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings

from competitions.models import Phase, Submission
from scoring.board import Cell, Row
from scoring.ledger import Result
from scoring.standings import Standings


class BoardStore(Protocol):
    """Stores each phase's board. Results are the public ones, unless a method says otherwise.

    A large board is recomputed in the background, for example after a ruling. Meanwhile, a method that says
    "as shown" reads the old board. The others are exact, but may take seconds.
    """

    def is_updating(self, phase: Phase) -> bool:
        """Return whether the board is being recomputed. Work that can wait should do so."""

    def is_stale(self, phase: Phase) -> bool:
        """Return whether the scoring failed, so that the board lacks results."""

    def refresh(self, phase: Phase) -> None:
        """Bring the phase's board up to date. Called under the competition's lock, after any change."""

    def note_upload(self, phase: Phase) -> None:
        """Tell the board's readers that another entry is being evaluated. Called under the lock."""

    def recount(self, phase: Phase) -> None:
        """Refresh the board, and count all results again, because earlier ones have become public."""

    def cells(self, submissions: Sequence[Submission]) -> Mapping[int, Mapping[str, Cell]]:
        """Return each submission's cells on the board as shown, such as its points, by primary key."""

    def strengths(self, phase: Phase, teams: Iterable[int]) -> Mapping[int, float]:
        """Return the scoring's estimate of each team's strength."""

    def ranking(self, phase: Phase) -> Sequence[int]:
        """Return the teams that have an official rank, best first."""

    def ranks(self, phase: Phase) -> Mapping[int, int]:
        """Return the official rank of each team that has one, best first. Teams may share a rank."""

    def record_entry(self, phase: Phase) -> int | None:
        """Return the number of the submission that holds the record as shown, if there is one."""

    def leader(self, phase: Phase) -> int | None:
        """Return the team in the first official place as shown, if there is one."""

    def best_entries(self, phase: Phase, teams: Sequence[int] | None = None) -> Sequence[int]:
        """Return the numbers of the submissions that make up the standings. Hidden results count.

        With `teams`, return only theirs, as shown.
        """

    def final(self, phase: Phase) -> Sequence[tuple[int | None, Row]]:
        """Return the final's current ranks and rows, even if it is unpublished or hidden."""

    def final_preview(self, phase: Phase, limit: int) -> tuple[int, Sequence[tuple[int | None, Row]]]:
        """Return the number of rows in `final`, and the first of them. This is for pages, and is cached."""

    def standings(self, phase: Phase, proposed: Sequence[Result] = ()) -> Sequence[Standings]:
        """Return all tables, with hidden results, as if `proposed` were appended to the ledger."""


def board_store() -> BoardStore:
    return cast(BoardStore, import_module(settings.PODIUM_BOARD_STORE))
