"""What this app asks of the one that keeps the boards, which it may not import."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings

from competitions.models import Phase, Submission
from scoring.board import Cell


class Keeper(Protocol):
    def refresh(self, phase: Phase) -> None:
        """Bring the phase's board up to date. Called under the competition's lock, after any change."""

    def cells(self, submissions: Sequence[Submission]) -> Mapping[int, Mapping[str, Cell]]:
        """What the board says of each submission, such as its points, by primary key."""


def keeper() -> Keeper:
    return cast(Keeper, import_module(settings.PODIUM_BOARD_KEEPER))
