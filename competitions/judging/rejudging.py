"""Playing runs again beside the old ones, and putting the new in their place if the organizer says so."""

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

OF_A_RUN = (
    *("input_id", "status", "grade", "verdict", "detail", "seconds"),
    *("challenge_version", "settings", "kind_settings"),
)
OF_A_SEAT = (
    *("metrics", "score", "strikes", "is_out", "verdict", "detail"),
    *("log", "cpu_seconds", "peak_memory_mb"),
)


def judged(competition: Competition) -> QuerySet[Run]:
    """The runs that can be rejudged: those that count, and those that an entry failed."""
    done = Run.objects.filter(phase__competition=competition, batch=None, result__isnull=False)
    stands = Q(purpose__in=results.COUNTING) | ~Q(status=Status.SUCCEEDED)
    return (
        done.filter(stands)
        .exclude(purpose=Purpose.REVIEW)
        .exclude(on_withdrawn_input(), purpose__in=results.COUNTING)
    )


def outdated(competition: Competition) -> QuerySet[Run]:
    """Those of them that were played with other settings or another version of the challenge, unless void."""
    later = Ruling.objects.filter(result=OuterRef("result"), number__gt=OuterRef("number"))
    voiding = competition.rulings.filter(~Exists(later), action=Action.VOID, result__run__isnull=False)
    runs = judged(competition).exclude(pk__in=voiding.values("result__run"))
    runs = runs.exclude(submission__status=Submission.Status.CANCELLED)
    for problem, challenge in competition.plugins.challenges.items():
        # A screen knows only the settings for entries. An entry that succeeded has got past those.
        is_current = Q(settings=challenge.settings()) | Q(purpose=Purpose.SCREEN)
        is_current &= Q(kind_settings=competition.plugins.kinds[problem].settings()) | Q(
            status=Status.SUCCEEDED
        )
        runs = runs.exclude(is_current, problem__slug=problem, challenge_version=challenge.version)
    return runs


@transaction.atomic
def start(phase: Phase, selection: QuerySet[Run], reason: str) -> Batch:
    """The selection comes from `judged`. Raises Refusal."""
    phase, selection = lookup.lock_phase(phase), selection.filter(phase=phase)
    others = Batch.objects.filter(Batch.OPEN_REJUDGE)
    seated = Seat.objects.filter(run__in=selection, run__submission__isnull=False, index=0).values(
        "submission"
    )
    overlap = Q(runs__original__in=selection) | Q(runs__original__submission__in=seated)
    if other := others.filter(overlap).first():
        raise Refusal("in_batch", f"{other} has some of these already. Apply or discard it first.")
    if not (originals := {run.key: run for run in _with_seats(selection)}):
        raise Refusal("no_results", "No result matches that selection.")
    batch = phase.batches.create(kind=Batch.Kind.REJUDGE, reason=reason)
    plans = list(map(repetition, originals.values()))
    queueing.enqueue(phase, plans, batch.started_at, cause=batch, originals=originals)
    return batch


def repetition(run: Run) -> PlannedRun:
    """It waits for all that teams are waiting for. A trial whose case is withdrawn gets another."""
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
    """A run of a batch has finished. An entry that now gets past what it failed goes on, in the batch."""
    batch = run.batch
    if not (batch and batch.kind == Batch.Kind.REJUDGE):
        return
    submission = run.seats.all()[0].submission
    own = batch.runs.filter(seats__index=0, seats__submission=submission).exclude(purpose=Purpose.FINAL)
    if submission.status not in Submission.FAILURES or own.exclude(state=Run.State.DONE).exists():
        return
    again = {_key_of(each, batch): Status(each.status) for each in own}
    plans = planning.lacking(submission, planning.statuses_of(submission) | again)
    spare = [replace(plan, priority=Priority.SPARE, at_once=0) for plan in plans]
    queueing.enqueue(run.phase, spare, submission.submitted_at, cause=batch)


def proposals(batch: Batch) -> Iterator[tuple[Run, Result | None]]:
    """Each finished run, with the unsaved result that applying the batch would append, if any."""
    ledger = Ledger.objects.get(pk=batch.phase.competition_id)
    numbers, matches = itertools.count(ledger.length + 1), itertools.count(ledger.matches + 1)
    runs = _with_seats(
        batch.runs.filter(state=Run.State.DONE).exclude(on_withdrawn_input(), purpose__in=results.COUNTING)
    )
    # An entry that had failed before it was scored takes the place of that failure.
    vacated = {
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
            result.replaces = vacated.pop(seats[0].submission_id, None)
            result.match = next(matches) if queueing.is_match(run.purpose, len(seats)) else None
        yield run, result


@transaction.atomic
def apply(batch: Batch, author_id: int, changes: object) -> None:
    """`changes` is kept with it, to be shown. Raises Refusal."""
    ledger = _lock_open(batch)
    if left := batch.runs.exclude(state=Run.State.DONE).count():
        raise Refusal("round_unfinished", f"Runs that have no result yet: {left}. Wait, retry or discard.")
    touched = set()
    for run, result in list(proposals(batch)):
        if run.original:
            _exchange(run, run.original)
        else:
            _adopt(run, batch, ledger.next_matches(1)[0] if result and result.match else None)
        if result:
            results.append(result, ledger)
        touched.add(run.source.submission_id)
    _settle(Submission.objects.filter(pk__in=list(filter(None, touched))))
    batch.state, batch.changes = Batch.State.APPLIED, changes
    batch.save()
    rulings.append(Ruling(action=Action.REJUDGE, batch=batch, reason=batch.reason, author_id=author_id))


@transaction.atomic
def discard(batch: Batch) -> None:
    """Raises Refusal."""
    _lock_open(batch)
    batch.runs.exclude(state=Run.State.DONE).update(**Run.CANCELLING)
    batch.state = Batch.State.DISCARDED
    batch.save()


def _lock_open(batch: Batch) -> Ledger:
    ledger = Ledger.lock(batch.phase.competition_id)
    batch.refresh_from_db(fields=["state"])
    if batch.state != Batch.State.OPEN:
        raise Refusal("no_change", f"{batch} is {batch.state} already.")
    return ledger


def _with_seats(runs: QuerySet[Run]) -> list[Run]:
    seats = Seat.objects.select_related("submission__team")
    related = runs.select_related("problem", "phase", "original__result")
    return list(
        related.prefetch_related(Prefetch("seats", seats), "original__seats", "input", "original__cause")
    )


def _key_of(run: Run, batch: Batch) -> str:
    return run.key.removeprefix(batch.key_for(""))


def _exchange(new: Run, old: Run) -> None:
    """Pages and rulings go on naming the old run, which gets what was just played. Nothing is lost."""
    seats = zip(new.seats.all(), old.seats.all(), strict=True)
    for one, other, names in [(new, old, OF_A_RUN), *((*pair, OF_A_SEAT) for pair in seats)]:
        for name in names:
            kept = getattr(other, name)
            setattr(other, name, getattr(one, name))
            setattr(one, name, kept)
        one.save(update_fields=names)
        other.save(update_fields=names)
    former = list(old.artifacts.values_list("pk", flat=True))
    new.artifacts.update(run=old)
    Artifact.objects.filter(pk__in=former).update(run=new)


def _adopt(run: Run, batch: Batch, match: int | None) -> None:
    run.key, run.match = _key_of(run, batch), match
    run.batch, run.submission = None, run.seats.all()[0].submission
    run.save()


def _settle(submissions: Iterable[Submission]) -> None:
    """A verdict that changes keeps its time, and starts neither a cooldown nor a wait for failures."""
    for submission in submissions:
        status, finished_at = submission.status, submission.finished_at
        submission.has_cases = submission.runs.filter(purpose=Purpose.SCORE).exclude(input_id=None).exists()
        planning.settle(submission)
        if submission.status != status:
            Submission.objects.filter(pk=submission.pk).update(finished_at=finished_at, is_free=True)
            if submission.has_cases:  # some may have been added since it was played
                planning.plan(Submission.objects.get(pk=submission.pk))
