"""Plays each team's best entry again on new seeds after an event, to show overfitting."""

import secrets
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from competitions.boards import board_store
from competitions.judging import queueing, rejudging
from competitions.models import Batch, Phase, Run
from competitions.phases import lookup
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from scoring.values import Status


@dataclass(frozen=True)
class Comparison:
    team: str
    submission: int
    problem: str
    score: float
    fresh: float | None
    status: str
    decimals: int | None

    @property
    def change(self) -> float | None:
        return None if self.fresh is None else self.fresh - self.score


def on_seeds(phase: Phase) -> QuerySet[Run]:
    """Return the runs that scored an entry on the phase's own seeds."""
    runs = phase.runs.filter(purpose=Purpose.SCORE, status=Status.SUCCEEDED, input_id=None)
    plugins = phase.plugins
    return runs.exclude(submission=None) if plugins.replays_entries and plugins.uses_seeds else runs.none()


@transaction.atomic
def start(phase: Phase) -> Batch:
    """Queue a fresh-seed check of the best entries. Raises Refusal if the phase is open or has none."""
    if (phase := lookup.lock_phase(phase)).state(timezone.now()) != "closed":
        raise Refusal("still_open", "The check is for after the event. End the phase first.")
    best = board_store().best_entries(phase)
    scored = on_seeds(phase).filter(submission__number__in=best).annotate(number=F("submission__number"))
    if not (runs := sorted(scored, key=lambda run: best.index(run.number))):
        raise Refusal("no_results", "No entry on the board was scored on the phase's seeds.")
    batch = phase.batches.create(kind=Batch.Kind.FRESH_SEEDS)
    seeds = [secrets.token_hex(16) for _ in phase.seeds]
    plans = [replace(rejudging.repetition(run), seeds=tuple(seeds)) for run in runs]
    queueing.enqueue(phase, plans, batch.started_at, cause=batch, originals={run.key: run for run in runs})
    return batch


def comparisons(batch: Batch) -> list[Comparison]:
    """Return each entry's old and fresh score, in the order of the standings when the check started."""
    runs = batch.runs.select_related("problem").prefetch_related("seats__submission__team", "original__seats")
    return [
        Comparison(
            team=str((seat := run.seats.all()[0]).submission.team),
            submission=seat.submission.number,
            problem=run.problem.slug,
            score=run.source.seats.all()[0].score,
            fresh=seat.score,
            status=run.status or run.state,
            decimals=batch.phase.plugins.challenges[run.problem.slug].configured_metrics()[0].decimals,
        )
        for run in runs
        if run.source.status == Status.SUCCEEDED
    ]


@transaction.atomic
def publish(batch: Batch, is_public: bool) -> None:
    """Publish or unpublish the check, and unpublish any other. Raises Refusal if it is too early."""
    phase = lookup.lock_phase(batch.phase)
    if is_public and (phase.hidden_from or batch.runs.exclude(state=Run.State.DONE).exists()):
        raise Refusal("board_hidden", "It can be published once its runs are done and the board is revealed.")
    phase.batches.filter(kind=batch.kind, state=Batch.State.APPLIED).update(state=Batch.State.OPEN)
    if is_public:
        phase.batches.filter(pk=batch.pk).update(state=Batch.State.APPLIED)
