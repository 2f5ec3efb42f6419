"""What an organizer can do to a running phase. Each may raise Refusal, and then changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from competitions.boards import keeper
from competitions.models import Phase, Round, Run
from competitions.services import blind, finals, planned_times, rounds
from competitions.services.refusal import Refusal


def pause(phase: Phase) -> None:
    """No round starts by itself. Matches that are drawn already are played."""
    with _changing(phase) as current:
        current.is_paused = True


def resume(phase: Phase) -> None:
    with _changing(phase) as current:
        current.is_paused = False


def run_round(phase: Phase) -> Round:
    with _changing(phase) as current:
        return rounds.start_round(current)


def freeze(phase: Phase) -> None:
    with _changing(phase) as current:
        current.is_frozen = True


def unfreeze(phase: Phase) -> None:
    with _changing(phase) as current:
        current.is_frozen = False


def converge(phase: Phase, count: int) -> None:
    """Freeze the entries, play this many more rounds back to back, and then no more."""
    with _changing(phase) as current:
        if current.state(timezone.now()) == "upcoming" or not rounds.active_entries(current):
            raise Refusal("no_entries", "There is nothing to converge before the first entry has passed.")
        current.is_frozen, current.is_paused, current.rounds_left = True, False, count


def follow_clock(phase: Phase) -> None:
    """Undo `converge`, but for the freeze."""
    with _changing(phase) as current:
        current.rounds_left = None


def freeze_board(phase: Phase) -> None:
    with _changing(phase) as current:
        if current.hides(timezone.now()):
            raise Refusal("no_change", "The board is frozen already.")
        planned_times.remember(current)
        current.board_frozen_at, current.is_revealed = timezone.now(), False


def reveal(phase: Phase) -> None:
    with _changing(phase, even_if_final=True) as current:
        if current.is_blind and not current.is_seated:
            raise Refusal("not_open", "The final has not been played yet.")
        if current.is_blind and (before := current.previous()) and before.hidden_from:
            raise Refusal(
                "board_hidden", f"It would show entries that {before} still hides. Reveal that first."
            )
        current.is_revealed = True


def hide_again(phase: Phase) -> None:
    """Undo `reveal`."""
    with _changing(phase) as current:
        current.is_revealed = False


def seat_finalists(phase: Phase) -> None:
    with _changing(phase) as current:
        blind.seat_finalists(current)


def start_final(phase: Phase) -> None:
    with _changing(phase) as current:
        finals.start(current)


def publish_final(phase: Phase) -> None:
    with _changing(phase) as current:
        if unfinished := current.runs.filter(state__in=Run.UNFINISHED).count():
            message = f"Runs are still being played: {unfinished}. Pause or converge, and let them finish."
            raise Refusal("round_unfinished", message)
        if current.paused_at:
            raise Refusal("paused", "The phase is paused. Let it go on, or end it, first.")
        if current.hidden_from:
            raise Refusal(
                "board_hidden", "The board hides results that the final would show. Reveal it first."
            )
        finals.check_is_complete(current)
        if not keeper().final(current):
            raise Refusal("no_results", "There is nothing to rank yet.")
        current.is_frozen, current.rounds_left, current.final_at = True, 0, timezone.now()


def withdraw_final(phase: Phase) -> None:
    with _changing(phase, even_if_final=True) as current:
        current.final_at = None


@contextmanager
def _changing(phase: Phase, *, even_if_final: bool = False) -> Iterator[Phase]:
    with transaction.atomic():
        current = rounds.locked(phase)
        if current.has_open_seeds:
            raise Refusal("seeds_revealed", "The seeds are revealed, so the event is over.")
        if current.final_at and not even_if_final:
            raise Refusal("final_published", "The final is published. Withdraw it first.")
        yield current
        current.save()
        keeper().refresh(current)
