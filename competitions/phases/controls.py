"""An organizer's controls for a running phase. Each may raise Refusal, and then changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from competitions.boards import board_store
from competitions.models import Phase, Run
from competitions.phases import blind_finals, finals, lookup, planned_times
from competitions.refusal import Refusal


def freeze(phase: Phase) -> None:
    with changing(phase) as current:
        current.uploads_frozen = True


def unfreeze(phase: Phase) -> None:
    with changing(phase) as current:
        current.uploads_frozen = False


def freeze_board(phase: Phase) -> None:
    with changing(phase) as current:
        if current.hides(timezone.now()):
            raise Refusal("no_change", "The board is frozen already.")
        planned_times.remember(current)
        current.board_frozen_at, current.is_revealed = timezone.now(), False


def reveal(phase: Phase) -> None:
    with changing(phase, even_if_final=True) as current:
        if current.is_blind and not current.is_seated:
            raise Refusal("not_open", "The final has not been played yet.")
        if current.is_blind and (before := current.previous()) and before.hidden_from:
            message = f"It would show entries that {before} still hides. Reveal that first."
            raise Refusal("board_hidden", message)
        current.is_revealed = True


def hide_again(phase: Phase) -> None:
    """Undo `reveal`."""
    with changing(phase) as current:
        current.is_revealed = False


def seat_finalists(phase: Phase) -> None:
    with changing(phase) as current:
        blind_finals.seat_finalists(current)


def start_final(phase: Phase) -> None:
    with changing(phase) as current:
        finals.start(current)


def publish_final(phase: Phase) -> None:
    with changing(phase) as current:
        if unfinished := current.runs.filter(state__in=Run.UNFINISHED).count():
            message = f"Runs are still being played: {unfinished}. Let them finish first."
            raise Refusal("round_unfinished", message)
        if current.paused_at:
            raise Refusal("paused", "The phase is paused. Resume it or end it first.")
        if current.hidden_from or current.runs.filter(is_hidden=True).exists():
            message = "The board hides results that the final would show. Reveal it first."
            raise Refusal("board_hidden", message)
        finals.check_is_complete(current)
        if not board_store().final(current):
            raise Refusal("no_results", "There is nothing to rank yet.")
        current.uploads_frozen, current.rounds_left, current.final_at = True, 0, timezone.now()


def withdraw_final(phase: Phase) -> None:
    with changing(phase, even_if_final=True) as current:
        current.final_at = None


@contextmanager
def changing(phase: Phase, *, even_if_final: bool = False) -> Iterator[Phase]:
    with transaction.atomic():
        current = lookup.lock_phase(phase)
        if current.has_open_seeds:
            raise Refusal("seeds_revealed", "The seeds are revealed, so the event is over.")
        if current.final_at and not even_if_final:
            raise Refusal("final_published", "The final is published. Withdraw it first.")
        yield current
        current.save()
        board_store().refresh(current)
