"""The organizer's controls for rounds. Each may raise Refusal, and then changes nothing."""

from django.utils import timezone

from competitions.models import Phase
from competitions.phases.controls import changing
from competitions.refusal import Refusal
from formats.ladder import services
from formats.ladder.models import Round


def pause(phase: Phase) -> None:
    """Stop rounds from starting automatically. Matches that are already drawn are still played."""
    with changing(phase) as current:
        current.rounds_paused = True


def resume(phase: Phase) -> None:
    with changing(phase) as current:
        current.rounds_paused = False


def run_round(phase: Phase) -> Round:
    with changing(phase) as current:
        return services.start_round(current)


def converge(phase: Phase, count: int) -> None:
    """Freeze the entries, play this many more rounds back to back, and then no more."""
    with changing(phase) as current:
        if current.state(timezone.now()) == "upcoming" or not services.active_entries(current):
            raise Refusal("no_entries", "There is nothing to converge before the first entry has passed.")
        current.uploads_frozen, current.rounds_paused, current.rounds_left = True, False, count


def follow_clock(phase: Phase) -> None:
    """Undo `converge`, except that uploads stay frozen."""
    with changing(phase) as current:
        current.rounds_left = None
