"""Queues runs, and wakes workers for them."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from celery import current_app
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.utils import timezone

from competitions.compiled_queries import related
from competitions.extensions import input_model_of
from competitions.judging.provisioning import needs_of
from competitions.models import Batch, Competition, Ledger, Phase, Run, Seat, Submission
from competitions.models.extension_bases import RunCause
from competitions.schedules.contract import PlannedRun, Purpose
from competitions.submissions import numbering

WORK_TASK = "podium.work"
MAX_WAKES = 32  # at a time; the sweeper sends more

Cause = Submission | Batch | RunCause

logger = logging.getLogger(__name__)
_just_queued = ContextVar[list[Run] | None]("just_queued", default=None)  # see `taking_next_run`


def enqueue(
    phase: Phase,
    plans: Sequence[PlannedRun],
    due_at: datetime,
    *,
    cause: Cause,
    originals: Mapping[str, Run] | None = None,
    earlier_turns: Mapping[int, int] | None = None,
) -> None:
    """Queue the planned runs, numbering matches in order. Call this under the competition's lock.

    `originals` maps a plan's key to the run that a batch repeats. `earlier_turns` maps a priority to the
    submission's latest turn.
    """
    if not plans:
        return
    competition = phase.competition
    problems = {each.slug: each for each in related(competition.problems)}
    seated = _submissions(competition, {number for plan in plans for number in plan.seats}, cause)
    batch = cause if isinstance(cause, Batch) else None
    cause_type = ContentType.objects.get_for_model(cause) if isinstance(cause, RunCause) else None
    has_inputs = any(plan.case for plan in plans)
    input_type = ContentType.objects.get_for_model(input_model_of(competition)) if has_inputs else None
    are_matches = [not (batch or plan.match) and is_match(plan.purpose, len(plan.seats)) for plan in plans]
    numbers = iter(_match_numbers(competition, cause, sum(are_matches)))
    # An entry's stages share one turn. Otherwise, in a flood, no entry would end until all had begun.
    shared = (len(plans) == 1 and earlier_turns) or {}
    turns = {
        each: itertools.count(shared[each] if each in shared else _first_turn(each, cause))
        for each in {plan.priority for plan in plans}
    }
    runs = Run.objects.bulk_create(
        Run(
            phase_id=phase.pk,
            problem_id=problems[plan.problem].pk,
            submission_id=cause.pk if isinstance(cause, Submission) else None,
            cause_type=cause_type,
            cause_id=cause.pk if cause_type else None,
            batch=batch,
            original=(originals or {}).get(plan.key),
            match=next(numbers) if is_numbered else plan.match,
            stage_name=plan.stage,
            is_hidden=plan.is_hidden,
            key=batch.key_for(plan.key) if batch else plan.key,
            purpose=plan.purpose,
            seeds=list(plan.seeds),
            input_type=input_type if plan.case else None,
            input_id=plan.case,
            priority=plan.priority,
            turn=next(turns[plan.priority]),
            at_once=plan.at_once,
            retries=plan.retries,
            needs=needs_of(problems[plan.problem], (seated[number][1] for number in plan.seats)),
            entered_at=due_at,
            due_at=due_at,
        )
        for plan, is_numbered in zip(plans, are_matches, strict=True)
    )
    _insert_seats(
        (run.pk, index, seated[number][0])
        for run, plan in zip(runs, plans, strict=True)
        for index, number in enumerate(plan.seats)
    )
    wake_workers(len(runs))
    if (just_queued := _just_queued.get()) is not None and isinstance(cause, Submission):
        runs[0].phase, runs[0].problem = phase, problems[plans[0].problem]
        transaction.on_commit(lambda: just_queued.append(runs[0]))


def reserve_matches(competition: Competition, count: int) -> range:
    """Set aside numbers for `PlannedRun.match`, so that no number tells how many matches came before."""
    return Ledger.lock(competition.pk).next_matches(count)


def _match_numbers(competition: Competition, cause: Cause, count: int) -> range:
    if not count:
        return range(0)
    ledger = Ledger.lock(competition.pk)
    if isinstance(cause, Submission):
        return numbering.next_matches(ledger, timezone.now(), count)
    return ledger.next_matches(count)


def _submissions(competition: Competition, numbers: set[int], cause: Cause) -> dict[int, tuple[int, str]]:
    """Return the primary key and the needs of at least these submissions, by number."""
    if isinstance(cause, Submission) and numbers == {cause.number}:
        return {cause.number: (cause.pk, cause.needs)}
    span = competition.submissions.filter(number__range=(min(numbers), max(numbers)))
    return {number: (pk, needs) for number, pk, needs in span.values_list("number", "pk", "needs")}


def _first_turn(priority: int, cause: Cause) -> int:
    """Return the turn of the first of some new runs, by start-time fair queueing.

    Each team, round and batch gets one run per turn, starting at the current turn. A newcomer therefore
    waits for only one run from each of the others, however many they have queued.
    """
    turns = Run.objects.filter(priority=priority).order_by("turn").values_list("turn", flat=True)
    queued, running = turns.filter(state=Run.State.QUEUED), turns.filter(state=Run.State.RUNNING)
    first = max(queued.first() or 0, running.last() or 0)
    if isinstance(cause, Submission):
        last = turns.filter(submission__team=cause.team_id, state__in=Run.UNFINISHED).last()
        first = first if last is None else max(first, last + 1)
    return first


def is_match(purpose: str, seats: int) -> bool:
    return purpose == Purpose.SCORE and seats > 1


def _insert_seats(seats: Iterable[tuple[int, int, int]]) -> None:
    """Insert (run, index, submission) rows. `bulk_create` takes most of a second for a round of 10,000."""
    fields = {field.name: field for field in Seat._meta.concrete_fields if not field.primary_key}
    given, others = [fields.pop(name) for name in ("run", "index", "submission")], fields.values()
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in others)
    columns = [connection.ops.quote_name(str(field.column)) for field in (*given, *others)]
    placeholders = ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {Seat._meta.db_table} ({', '.join(columns)}) VALUES ({placeholders})"
    with connection.cursor() as cursor:
        cursor.executemany(sql, [seat + defaults for seat in seats])


def wake_workers(runs: int = 1) -> None:
    """Wake a worker for each run, after commit. If the messages are lost, `runs.sweep` sends more."""

    def send() -> None:
        try:
            for _ in range(min(runs - (_just_queued.get() is not None), MAX_WAKES)):
                current_app.send_task(WORK_TASK)
        except Exception as error:
            logger.warning("Could not wake a worker: %r", error)

    transaction.on_commit(send)


@contextmanager
def taking_next_run(queued: list[Run]) -> Iterator[None]:
    """Wake one worker fewer for runs that are queued in the block, because the caller takes one itself.

    A submission's next run is added to `queued`, with the phase and plugins that were read to plan it.
    """
    token = _just_queued.set(queued)
    try:
        yield
    finally:
        _just_queued.reset(token)
