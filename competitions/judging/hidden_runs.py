"""Reveals runs that were planned with `is_hidden`, such as the games of a tournament that is shown live."""

from django.db import transaction
from django.db.models import QuerySet

from competitions.boards import board_store
from competitions.models import Phase, Run
from competitions.phases import lookup


@transaction.atomic
def reveal(phase: Phase, runs: QuerySet[Run]) -> None:
    """Make these runs of the phase public, and count their results on its board."""
    phase = lookup.lock_phase(phase)
    if runs.filter(phase=phase, is_hidden=True).update(is_hidden=False):
        board_store().recount(phase)
