"""Keeps each phase's tallies in step with the ledger, under the competition's lock.

Work that would hold the lock for long is left to `rebuilding`. The tally is then marked as updating.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from competitions import change_signal, events
from competitions.compiled_queries import compiled
from competitions.models import Phase
from competitions.phases.lookup import lock_phase
from leaderboards import counting, rank_changes, recomputing, row_storage
from leaderboards.counting import Inputs
from leaderboards.models import Board, Row, Tally
from scoring.contract import FINAL, RECORDS
from scoring.plugin import SettingsError

MAX_ROWS_UNDER_LOCK = 5000  # to delete

logger = logging.getLogger(__name__)


def refresh(phase: Phase) -> None:
    with _changing_public_board(phase) as tally:
        upgrade = None if tally.is_updating else rank_changes.before_upgrade(tally)
        _update_final(phase, tally := _update(phase, tally))
        if upgrade is not None and not tally.is_updating:
            rank_changes.after_upgrade(tally, upgrade)


def swap_in(phase: Phase, draft: Tally) -> None:
    """Make a finished draft the current tally, and count what it lacks."""
    if not draft.is_public:
        refresh_for_organizers(phase, draft)
        return
    with _changing_public_board(phase) as old:
        upgrade = rank_changes.before_upgrade(old)
        _update_final(phase, tally := _update(phase, _swap(old, draft)))
        if upgrade is not None:
            rank_changes.after_upgrade(tally, upgrade)


@contextmanager
def _changing_public_board(phase: Phase) -> Iterator[Tally]:
    tally = _current(phase, is_public=True)
    with _marking_failure(phase, tally), _publishing_new_record(phase, tally):
        yield tally
    raise_version(phase)
    if phase.hidden_from:
        _current(phase, is_public=False)  # the clock process then keeps it up to date
    if not phase.competition.stoppage and phase.competition.plugins.looks_back:
        following = phase.competition.phases.filter(starts_at__gt=phase.starts_at).first()
        if following and following.plugins.scoring.looks_back:
            refresh(following)


def raise_version(phase: Phase) -> None:
    _raise_stored_version(phase)
    change_signal.notify_changed()


def note_upload(phase: Phase) -> None:
    """Raise the version without a notification. By the next poll, a quick entry has its result."""
    if not _raise_stored_version(phase):
        refresh(phase)


def _raise_stored_version(phase: Phase) -> bool:
    """Return False if the board has not been stored yet."""
    return bool(Board.objects.filter(phase=phase).update(version=F("version") + 1))


def recount(phase: Phase) -> None:
    Board.objects.filter(phase=phase).update(recounts=F("recounts") + 1)
    refresh(phase)


def recount_outdated() -> None:
    """Recompute the boards that other versions of Podium or the scoring computed, after an upgrade."""
    for board in Board.objects.select_related("phase__competition").defer("rank_changes"):
        with suppress(SettingsError):  # a stopped competition is recomputed once its plugin works again
            if rank_changes.is_outdated(board, board.phase.plugins.scoring):
                with transaction.atomic():
                    refresh(lock_phase(board.phase))


def organizers_tally(phase: Phase) -> Tally:
    """Return the tally that counts hidden results too. It is up to date unless it is marked otherwise."""
    is_public = not _hides_results(phase)
    tally = Tally.objects.current(phase, is_public=is_public).select_related("board").first()
    if not (tally and (is_public or tally.is_updating or Inputs.read(phase, tally).are_counted_in(tally))):
        with transaction.atomic():
            is_public = not _hides_results(phase := lock_phase(phase))
            if not is_public:
                refresh_for_organizers(phase)
            elif not Tally.objects.current(phase).exists():
                refresh(phase)
            tally = _current(phase, is_public=is_public)
    if tally.is_updating and not tally.method:  # until it has been built, the public rows are the nearest
        tally = _current(phase, is_public=True)
        tally.is_updating = True
    return tally


def refresh_for_organizers(phase: Phase, replacement: Tally | None = None) -> None:
    """Update the organizers' tally. This leaves the board's version alone, which would count hidden runs."""
    tally = _current(phase, is_public=False)
    with _marking_failure(phase, tally):
        _update(phase, _swap(tally, replacement) if replacement else tally)
    if not _hides_results(phase):
        Tally.objects.current(phase, is_public=False).retire()


def catch_up_for_organizers() -> None:
    """Count new results into the organizers' tallies, so that little is left for a reader to wait for."""
    exact = Tally.objects.filter(
        is_public=False, state=Tally.State.CURRENT, is_stale=False, is_updating=False
    )
    behind = exact.filter(counted__lt=F("board__phase__competition__ledger__length"))
    for tally in behind.select_related("board__phase"):
        with transaction.atomic():
            refresh_for_organizers(lock_phase(tally.board.phase))


def _swap(old: Tally, new: Tally) -> Tally:
    Tally.objects.filter(pk=old.pk).retire()
    new.board, new.is_public, new.state, new.due_at = old.board, old.is_public, Tally.State.CURRENT, None
    new.save()
    return new


def _hides_results(phase: Phase) -> bool:
    return bool(phase.hidden_from) or phase.runs.filter(is_hidden=True).exists()


@compiled
def _stored_tally(phase: int, is_public: bool) -> QuerySet[Tally]:
    return (
        Tally.objects.current(phase, is_public=is_public).select_related("board").defer("board__rank_changes")
    )


def _current(phase: Phase, *, is_public: bool) -> Tally:
    for tally in _stored_tally(phase.pk, is_public):
        tally.board.phase = phase
        return tally
    board, _ = Board.objects.get_or_create(phase=phase)
    board.phase = phase
    return Tally.objects.create(board=board, is_public=is_public)


def _update(phase: Phase, tally: Tally) -> Tally:
    """Count what the tally lacks, or else mark it as updating. Return the tally that is current now."""
    if not (tally.is_updating or _awaits_earlier_board(phase)):
        inputs = Inputs.read(phase, tally)
        if inputs.are_counted_in(tally) and not tally.is_stale:
            return tally
        if _count_new(tally, inputs) or _count_all(tally, inputs):
            return tally
        if tally.is_public and not _hides_results(phase):  # a reveal: the organizers have this board already
            revealed = Tally.objects.current(phase, is_public=False).filter(is_updating=False).first()
            if revealed and _count_new(revealed, inputs):
                return _swap(tally, revealed)
    if tally.is_public and _shows_hidden_results(phase, tally):
        tally = _swap(tally, Tally(counted=tally.counted))  # no rows are better than those
    tally.is_updating = True
    if tally.is_public and phase.hidden_from:
        tally.hidden_from = min(filter(None, (phase.hidden_from, tally.hidden_from)))
    tally.save(update_fields=["is_updating", "hidden_from"])
    return tally


def _shows_hidden_results(phase: Phase, tally: Tally) -> bool:
    """Return whether the tally counts results that have been hidden since, as by "Hide again"."""
    if not phase.hidden_from or (tally.hidden_from and tally.hidden_from <= phase.hidden_from):
        return False
    hidden = phase.results.filter(number__lte=tally.counted, entered_at__gte=phase.hidden_from)
    return (hidden.filter(entered_at__lt=tally.hidden_from) if tally.hidden_from else hidden).exists()


def _awaits_earlier_board(phase: Phase) -> bool:
    before = phase.plugins.scoring.looks_back and phase.previous()
    return bool(before and Tally.objects.current(before).filter(is_updating=True).exists())


def _count_new(tally: Tally, inputs: Inputs) -> bool:
    if (rows := counting.count_new(tally, inputs, max(1, settings.PODIUM_SMALL_BOARD_RESULTS))) is None:
        return False
    counting.save_rows(tally, rows)
    tally.is_stale = False
    tally.save()
    return True


def _count_all(tally: Tally, inputs: Inputs) -> bool:
    beyond_limit = inputs.results()[settings.PODIUM_SMALL_BOARD_RESULTS :]
    if sum(tally.sizes.values()) > MAX_ROWS_UNDER_LOCK or beyond_limit.exists():
        return False
    tally.rows.all().delete()
    row_storage.insert(row_storage.encoded(tally, counting.count_all(tally, inputs)))
    tally.is_stale = False
    tally.save()
    return True


def _update_final(phase: Phase, tally: Tally) -> None:
    """Add or remove the final at once, even on a large board: pages go by `Phase.shows_final`."""
    if phase.shows_final and FINAL not in tally.sizes:
        counting.save_rows(tally, [row for _, row in recomputing.final(phase)])
        tally.save()
    elif FINAL in tally.sizes and not phase.shows_final:
        tally.rows.filter(table=FINAL).delete()
        del tally.sizes[FINAL]
        tally.save()


@contextmanager
def _marking_failure(phase: Phase, tally: Tally) -> Iterator[None]:
    """A scoring's bug must not cost the result that is being recorded."""
    try:
        with transaction.atomic():
            yield
    except Exception:
        logger.exception("The board of %s could not be brought up to date.", phase.competition)
        Tally.objects.filter(pk=tally.pk).update(is_stale=True, is_updating=False)


@contextmanager
def _publishing_new_record(phase: Phase, old: Tally) -> Iterator[None]:
    has_subscribers = events.subscribers(events.RecordBroken, phase.competition_id)
    records = Row.objects.public(phase).filter(table=RECORDS) if has_subscribers else Row.objects.none()
    before, counted, had_rows = records.last(), old.counted, bool(old.method)
    yield
    if not (after := records.last()):
        return
    is_better = after.order > before.order if before else had_rows
    if is_better or after.key > counted:  # a new result may beat only what a ruling has left
        record = after.submission, after.cells.get("score"), before.team_id if before else None
        events.publish(events.RecordBroken(phase.competition_id, phase.pk, *record))
