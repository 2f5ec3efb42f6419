"""Reveals runs that were planned with `is_hidden`, such as the games of a tournament that is shown live."""

from django.db import transaction
from django.db.models import QuerySet

from competitions import events
from competitions.boards import board_store
from competitions.models import Phase, Run
from competitions.phases import lookup


@transaction.atomic
def reveal(phase: Phase, runs: QuerySet[Run]) -> None:
    """Make these runs of the phase public, and count their results on its board."""
    phase = lookup.lock_phase(phase)
    hidden = runs.filter(phase=phase, is_hidden=True)
    for result in hidden.filter(result__match__isnull=False).values_list("result", flat=True):
        events.publish(events.MatchPlayed(phase.competition_id, result))
    if hidden.update(is_hidden=False):
        board_store().recount(phase)
