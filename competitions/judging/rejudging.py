"""Plays runs again in a batch, and replaces the old results if the organizer applies the batch."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from competitions.judging import planning, queueing, results, rulings
from competitions.models import (
    Artifact,
    Batch,
    Competition,
    Ledger,
    Phase,
    Result,
    Ruling,
    Run,
    Seat,
    Submission,
)
from competitions.models.extension_bases import on_withdrawn_input
from competitions.phases import lookup
from competitions.refusal import Refusal
from competitions.schedules.contract import PlannedRun, Priority, Purpose
from scoring.ledger import Action
from scoring.values import Status

# Applying a rejudge swaps these fields between the old and the new run.
RUN_SETTINGS = ("challenge_version", "settings", "kind_settings", "runtime_digest", "resources_digest")
RUN_FIELDS = ("input_id", "status", "grade", "verdict", "detail", "seconds", *RUN_SETTINGS)
SEAT_OUTPUT = ("log", "cpu_seconds", "peak_memory_mb")
SEAT_FIELDS = ("metrics", "score", "cases", "strikes", "is_out", "verdict", "detail", *SEAT_OUTPUT)


def judged(competition: Competition) -> QuerySet[Run]:
    """Return the runs that can be rejudged: those that count, and those that an entry failed."""
    done = Run.objects.filter(phase__competition=competition, batch=None, result__isnull=False)
    runs = done.filter(Q(purpose__in=results.COUNTING) | ~Q(status=Status.SUCCEEDED))
    return runs.exclude(purpose=Purpose.REVIEW).exclude(on_withdrawn_input(), purpose__in=results.COUNTING)


def outdated(competition: Competition) -> QuerySet[Run]:
    """Return the judged runs, unless void, that used other settings, resources or plugin versions."""
    later = Ruling.objects.filter(result=OuterRef("result"), number__gt=OuterRef("number"))
    voiding = competition.rulings.filter(~Exists(later), action=Action.VOID, result__run__isnull=False)
    runs = judged(competition).exclude(pk__in=voiding.values("result__run"))
    runs = runs.exclude(submission__status=Submission.Status.CANCELLED)
    digests = {
        each.slug: each.resources_digest() for each in competition.problems.prefetch_related("datasets")
    }
    for phase, problem in itertools.product(competition.phases.all(), digests):
        challenge = phase.plugins.challenges[problem]
        # Screening uses only the submission kind's settings, and those do not affect a run that succeeded.
        kind_settings = competition.plugins.kinds[problem].settings()
        is_current = Q(settings=challenge.settings()) | Q(purpose=Purpose.SCREEN)
        is_current &= Q(kind_settings=kind_settings) | Q(status=Status.SUCCEEDED)
        is_current &= Q(resources_digest=digests[problem])
        runs = runs.exclude(
            is_current, phase=phase, problem__slug=problem, challenge_version=challenge.version
        )
    return runs


@transaction.atomic
def start(phase: Phase, selection: QuerySet[Run], reason: str) -> Batch:
    """Queue a rejudge of runs from `judged`. Raises Refusal if there are none, or any is being rejudged."""
    phase, selection = lookup.lock_phase(phase), selection.filter(phase=phase)
    seats = Seat.objects.filter(run__in=selection, run__submission__isnull=False, index=0)
    overlap = Q(runs__original__in=selection) | Q(runs__original__submission__in=seats.values("submission"))
    if other := Batch.objects.filter(Batch.OPEN_REJUDGE).filter(overlap).first():
        raise Refusal("in_batch", f"{other} has some of these already. Apply or discard it first.")
    if not (originals := {run.key: run for run in _with_seats(selection)}):
        raise Refusal("no_results", "No result matches that selection.")
    batch = phase.batches.create(kind=Batch.Kind.REJUDGE, reason=reason)
    plans = list(map(repetition, originals.values()))
    queueing.enqueue(phase, plans, batch.started_at, cause=batch, originals=originals)
    return batch


def repetition(run: Run) -> PlannedRun:
    """Plan a repeat of the run at the lowest priority. A trial on a withdrawn case gets another case."""
    played = run.input.replacement() if run.input and run.input.is_withdrawn else run.input
    return PlannedRun(
        key=run.key,
        problem=run.problem.slug,
        purpose=Purpose(run.purpose),
        seats=tuple(seat.submission.number for seat in run.seats.all()),
        seeds=tuple(run.seeds),
        case=played.pk if played else None,
        priority=Priority.SPARE,
        retries=run.retries,
    )


def advance(run: Run) -> None:
    """Handle a batch's finished run. If a failed entry now passes, queue its later runs in the batch."""
    batch = run.batch
    if not (batch and batch.kind == Batch.Kind.REJUDGE):
        return
    submission = run.seats.all()[0].submission
    own = batch.runs.filter(seats__index=0, seats__submission=submission).exclude(purpose=Purpose.FINAL)
    if submission.status not in Submission.FAILURES or own.exclude(state=Run.State.DONE).exists():
        return
    new_statuses = {_key_of(each, batch): Status(each.status) for each in own}
    plans = planning.missing_runs(submission, planning.statuses_of(submission) | new_statuses)
    spare = [replace(plan, priority=Priority.SPARE, at_once=0) for plan in plans]
    queueing.enqueue(run.phase, spare, submission.submitted_at, cause=batch)


def proposals(batch: Batch) -> Iterator[tuple[Run, Result | None]]:
    """Yield each finished run, with the unsaved result that applying the batch would append, if any."""
    ledger = Ledger.objects.get(pk=batch.phase.competition_id)
    numbers, matches = itertools.count(ledger.length + 1), itertools.count(ledger.matches + 1)
    done = batch.runs.filter(state=Run.State.DONE)
    runs = _with_seats(done.exclude(on_withdrawn_input(), purpose__in=results.COUNTING))
    # If an entry had failed before it was scored, its new result takes that failure's place in the ledger.
    failure_places = {
        run.original.submission_id: run.original.result.place
        for run in runs
        if run.original and not results.is_recorded(run)
    }
    for run in runs:
        if not results.is_recorded(run):
            yield run, None
            continue
        result = results.build_result(run, seats := list(run.seats.all()))
        result.number = next(numbers)
        if not run.original:
            result.replaces = failure_places.pop(seats[0].submission_id, None)
            result.match = next(matches) if queueing.is_match(run.purpose, len(seats)) else None
        yield run, result


@transaction.atomic
def apply(batch: Batch, author_id: int, changes: object) -> None:
    """Replace the old results, and store `changes` for display. Raises Refusal if unfinished or not open."""
    ledger = lock_finished(batch)
    touched = set()
    for run, result in list(proposals(batch)):
        if run.original:
            _swap_outcomes(run, run.original)
        else:
            _move_out_of_batch(run, batch, ledger.next_matches(1)[0] if result and result.match else None)
        if result:
            results.append(result, ledger)
        touched.add(run.source.submission_id)
    _settle(Submission.objects.filter(pk__in=list(filter(None, touched))))
    batch.state, batch.changes = Batch.State.APPLIED, changes
    batch.save()
    rulings.append(Ruling(action=Action.REJUDGE, batch=batch, reason=batch.reason, author_id=author_id))


@transaction.atomic
def discard(batch: Batch) -> None:
    """Cancel the batch's unfinished runs, and close it. Raises Refusal if it is not open."""
    _lock_open(batch)
    batch.runs.exclude(state=Run.State.DONE).update(**Run.CANCELLING)
    batch.state = Batch.State.DISCARDED
    batch.save()


def lock_finished(batch: Batch) -> Ledger:
    """Take the competition's lock. Raises Refusal unless the batch is open, and all its runs are done."""
    ledger = _lock_open(batch)
    if left := batch.runs.exclude(state=Run.State.DONE).count():
        raise Refusal("round_unfinished", f"Runs that have no result yet: {left}. Wait, retry or discard.")
    return ledger


def _lock_open(batch: Batch) -> Ledger:
    ledger = Ledger.lock(batch.phase.competition_id)
    batch.refresh_from_db(fields=["state"])
    if batch.state != Batch.State.OPEN:
        raise Refusal("no_change", f"{batch} is {batch.state} already.")
    return ledger


def _with_seats(runs: QuerySet[Run]) -> list[Run]:
    seats = Prefetch("seats", Seat.objects.select_related("submission__team"))
    runs = runs.select_related("problem", "phase", "original__result")
    return list(runs.prefetch_related(seats, "original__seats", "input", "original__cause"))


def _key_of(run: Run, batch: Batch) -> str:
    return run.key.removeprefix(batch.key_for(""))


def _swap_outcomes(new: Run, old: Run) -> None:
    """Swap the two runs' outcomes. Pages and rulings keep referring to the old run, and nothing is lost."""
    seats = zip(new.seats.all(), old.seats.all(), strict=True)
    for one, other, names in [(new, old, RUN_FIELDS), *((*pair, SEAT_FIELDS) for pair in seats)]:
        for name in names:
            kept = getattr(other, name)
            setattr(other, name, getattr(one, name))
            setattr(one, name, kept)
        one.save(update_fields=names)
        other.save(update_fields=names)
    former = list(old.artifacts.values_list("pk", flat=True))
    new.artifacts.update(run=old)
    Artifact.objects.filter(pk__in=former).update(run=new)


def _move_out_of_batch(run: Run, batch: Batch, match: int | None) -> None:
    run.key, run.match = _key_of(run, batch), match
    run.batch, run.submission = None, run.seats.all()[0].submission
    run.save()


def _settle(submissions: Iterable[Submission]) -> None:
    """Update each status. A changed verdict keeps its time, and counts towards no cooldown or limit."""
    for submission in submissions:
        status, finished_at = submission.status, submission.finished_at
        submission.has_cases = submission.runs.filter(purpose=Purpose.SCORE).exclude(input_id=None).exists()
        planning.settle(submission)
        if submission.status != status:
            Submission.objects.filter(pk=submission.pk).update(finished_at=finished_at, is_free=True)
            if submission.has_cases:  # some may have been added since it was played
                planning.plan(Submission.objects.get(pk=submission.pk))
