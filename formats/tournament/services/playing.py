"""Moves the stages on. Each step is computed from the ledger, so a missed or repeated call does no harm."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from competitions.boards import board_store
from competitions.judging import hidden_runs
from competitions.judging.queueing import enqueue
from competitions.models import Ledger, Phase, Run
from competitions.phases.error_logging import logging_errors
from competitions.phases.lookup import lock_phase
from competitions.schedules.contract import PlannedRun, Priority, Purpose
from formats.tournament.models import Stage, stage_of
from formats.tournament.services import drawing, results
from formats.tournament.stages.values import Progress


def advance_stages() -> None:
    """Draw the stages that are due, and queue the games that new results and rulings call for."""
    has_hidden_runs = Exists(Run.objects.filter(phase=OuterRef("phase"), is_hidden=True))
    is_current = Q(seen_length=F("phase__competition__ledger__length"))
    started = Stage.objects.filter(phase__starts_at__lte=timezone.now(), phase__has_open_seeds=False)
    started = started.filter(phase__competition__is_draft=False).annotate(
        length=F("phase__competition__ledger__length")
    )
    for stage in started.filter(Q(seen_length=None) | ~is_current | has_hidden_runs).select_related(
        "phase__competition"
    ):
        with logging_errors("stage", stage.phase):
            if stage_of(stage.phase) and _is_due(stage, stage.length):
                advance(stage.phase)


def _is_due(stage: Stage, ledger_length: int) -> bool:
    if not stage.drawn_at:
        return not drawing.obstacle(stage)
    return not stage.phase.paused_at and (stage.seen_length != ledger_length or not stage.holds_results)


@transaction.atomic
def advance(phase: Phase) -> None:
    phase = lock_phase(phase)
    if (stage := stage_of(phase)) is None or (not stage.drawn_at and drawing.obstacle(stage)):
        return
    before = stage.drawn_at, stage.is_over, len(stage.pairings)
    if not stage.drawn_at:
        drawing.draw(stage)
    progress = results.progress(stage, is_public=False)
    if not phase.paused_at:
        while pairs := stage.schedule.next_pairings(stage.lineup(), progress):
            stage.pairings.append([list(pair) for pair in pairs])
            progress = results.progress(stage, is_public=False)
        _queue_games(stage, progress)
        stage.seen_length = Ledger.lock(phase.competition_id).length
    is_hiding = stage.runs.filter(is_hidden=True).exists()
    public = results.progress(stage, is_public=True) if is_hiding else progress
    if is_hiding and (public.is_over or not stage.holds_results):
        hidden_runs.reveal(phase, stage.runs.all())
        is_hiding, public = False, progress
    stage.is_over = public.is_over
    stage.save()
    has_marked = results.mark_superseded(stage, public.matches)
    # The board's version is public, so a round that is paired on hidden results must not raise it.
    if (
        has_marked
        or (stage.drawn_at, stage.is_over, before[2] if is_hiding else len(stage.pairings)) != before
    ):
        board_store().refresh(phase)


def _queue_games(stage: Stage, progress: Progress) -> None:
    lineup = stage.lineup()
    due = {
        f"{results.key_prefix(match, lineup)}{index + 1}": (match, index, key)
        for match in progress.matches
        for index, key in match.series.due
    }
    results.drop_unplayed(stage, keep=due)
    states, numbers = defaultdict(list), set()
    for key, state, number in stage.runs.values_list("key", "state", "match"):
        states[key.rpartition("/")[0]].append(state)
        numbers.add(number)

    def plans() -> Iterator[PlannedRun]:
        [problem], is_hidden = stage.phase.plugins.challenges, stage.holds_results
        for name, (match, index, key) in due.items():
            if set(states[name]) <= {Run.State.DONE}:  # a game that is done and still due was voided
                number = stage.first_number + match.slot * stage.schedule.max_games + index
                yield PlannedRun(
                    key=f"{name}/{len(states[name]) + 1}",
                    problem=problem,
                    purpose=Purpose.SCORE,
                    seats=key.seats,
                    seeds=(_seed(stage, match.name, key.seats, index),),
                    priority=Priority.BOARD,
                    stage=key.stage,
                    match=None if number in numbers else number,
                    is_hidden=is_hidden,
                )

    enqueue(stage.phase, list(plans()), timezone.now(), cause=stage)


def _seed(stage: Stage, match: str, seats: tuple[int, ...], index: int) -> str:
    """Return a game's seed, which it shares with the game that swaps its seats."""
    return hashlib.sha256(repr((stage.secret, match, sorted(seats), index // 2)).encode()).hexdigest()[:32]
