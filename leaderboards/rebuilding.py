"""Recomputes a large board without the competition's lock: into a draft, which then replaces the tally.

A draft has a lease. If its process dies, the lease ends, and the next call begins another draft.
"""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from competitions.leases import LeaseLost, lease_end, renewing
from competitions.models import Phase
from competitions.phases.lookup import lock_phase
from leaderboards import counting, refreshing, row_storage
from leaderboards.counting import Inputs
from leaderboards.models import Board, Row, Tallies, Tally

ROWS_PER_TRANSACTION = 5000  # SQLite has one writer at a time, so uploads wait for each of these
PAUSE_SECONDS = 0.03  # between transactions: a writer that waits for SQLite tries again every 25 ms

logger = logging.getLogger(__name__)


def due() -> QuerySet[Tally]:
    """Return the tallies that wait for a draft: public ones first, and earlier phases before later ones."""
    same = {"board": OuterRef("board"), "is_public": OuterRef("is_public")}
    drafts = Tally.objects.filter(**same, state=Tally.State.DRAFT, due_at__gt=timezone.now())
    waiting = Tally.objects.filter(~Exists(drafts), state=Tally.State.CURRENT, is_updating=True)
    return waiting.order_by("-is_public", "board__phase__starts_at")


def tune_connection() -> None:
    """Make SQLite faster, for a process that stores only boards: a power cut then costs a recomputation."""
    if connection.vendor == "sqlite":
        for pragma in ("synchronous=NORMAL", "cache_size=-64000", "ignore_check_constraints=ON"):
            connection.cursor().execute(f"PRAGMA {pragma}")


def rebuild_due() -> None:
    """Rebuild each tally that is due now, once. One that is never up to date must not hold up the others."""
    for tally in due().select_related("board__phase"):
        rebuild(tally)


def rebuild(tally: Tally) -> None:
    with transaction.atomic():
        phase = lock_phase(tally.board.phase)
        if not due().filter(pk=tally.pk).exists():
            return
        fields = {"board_id": phase.pk, "is_public": tally.is_public, "state": Tally.State.DRAFT}
        Tally.objects.filter(**fields).retire()
        draft = Tally.objects.create(**fields, due_at=lease_end())
        version = draft.board.version
    try:
        with renewing(lambda: _own(draft).update(due_at=lease_end())):
            _fill(phase, draft)
            row_storage.update_statistics()
            _catch_up(phase, draft)
            _swap_in(phase, draft)
    except LeaseLost:
        logger.warning("Another process has taken over the board of %s.", phase.competition)
    except (OperationalError, InterfaceError):  # not the scoring's failure, so it is tried again
        raise
    except Exception:
        logger.exception("The board of %s could not be recomputed.", phase.competition)
        _mark_stale(phase, tally, version)
    finally:
        _own(draft).retire()


def delete_retired() -> None:
    """Delete retired tallies and abandoned drafts, a few rows at a time. This is a periodic task."""
    ended = Tally.objects.filter(due_at__lte=timezone.now())
    for tally in ended.only("state"):
        if tally.state == Tally.State.DRAFT:
            ended.filter(pk=tally.pk, state=Tally.State.DRAFT).retire()
            continue
        some = tally.rows.order_by().values("pk")[:ROWS_PER_TRANSACTION]
        while Row.objects.filter(pk__in=some).delete()[0] == ROWS_PER_TRANSACTION:
            time.sleep(PAUSE_SECONDS)
        Tally.objects.filter(pk=tally.pk).delete()


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A board is a million objects without cycles. Scanning them would take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_garbage_collection()
def _fill(phase: Phase, draft: Tally) -> None:
    rows = counting.count_all(draft, Inputs.read(phase, draft))
    for start in range(0, len(rows), ROWS_PER_TRANSACTION):
        resume_at = time.monotonic() + PAUSE_SECONDS * (start > 0 and connection.vendor == "sqlite")
        records = row_storage.encoded(draft, rows[start : start + ROWS_PER_TRANSACTION])
        time.sleep(max(0, resume_at - time.monotonic()))
        with _holding(draft):
            row_storage.insert(records)


def _catch_up(phase: Phase, draft: Tally) -> None:
    """Count the results that came meanwhile, so that few are left to count under the lock."""
    if rows := counting.count_new(draft, Inputs.read(phase, draft)):
        with _holding(draft):
            counting.save_rows(draft, rows)


@transaction.atomic
def _swap_in(phase: Phase, draft: Tally) -> None:
    """Swap the draft in, even if a later ruling has outdated it: a busy board must still move on.

    A draft that has other settings is dropped, because it may show what is hidden now.
    """
    phase, draft.board = lock_phase(phase), Board.objects.get(pk=phase.pk)
    with _holding(draft):
        if Inputs.read(phase, draft).method == draft.method:
            refreshing.swap_in(phase, draft)


@transaction.atomic
def _mark_stale(phase: Phase, tally: Tally, version: int) -> None:
    """Try again only if the board has changed since `version`, because that change may be the fix."""
    lock_phase(phase)
    has_changed = Board.objects.get(pk=phase.pk).version != version
    Tally.objects.filter(pk=tally.pk).update(is_stale=True, is_updating=has_changed)
    if tally.is_public:
        refreshing.raise_version(phase)


@contextmanager
def _holding(draft: Tally) -> Iterator[None]:
    """Open a transaction in which nobody can retire the draft. Raises LeaseLost if it is retired."""
    with transaction.atomic():
        if not _own(draft).update(due_at=lease_end()):
            raise LeaseLost
        yield


def _own(draft: Tally) -> Tallies:
    return Tally.objects.filter(pk=draft.pk, state=Tally.State.DRAFT)
