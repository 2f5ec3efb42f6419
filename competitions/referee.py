"""Carries out one claimed run in a worker, and sorts whatever goes wrong by its owner."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from challenges.claims.challenge import ClaimChallenge
from challenges.contract import Game
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError, EntryFault, EntryRejected, ServiceFailure
from challenges.submission import Entry
from competitions import references
from competitions.models import Run, Submission
from competitions.schedules.contract import Purpose
from competitions.sealing import sealed
from competitions.services import provider_keys, runs
from sandboxing.contract import Sandbox
from sandboxing.interruptible import Interruptible
from sandboxing.screening import review

logger = logging.getLogger(__name__)


def judge(run: Run, sandbox: Sandbox) -> None:
    try:
        with _renewing(run, interruptible := Interruptible(sandbox)):
            _attempt(run, interruptible)
    except runs.LeaseLost:
        logger.warning("Run %s was cancelled or went to another worker, so this attempt is dropped.", run)


def _attempt(run: Run, sandbox: Sandbox) -> None:
    try:
        report = _play(run, sandbox)
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()  # a restart of the database must not cost the run
        runs.finish(run, report)
    except runs.LeaseLost:
        raise
    except review.NoVerdict as trouble:
        logger.warning("Attempt %d at run %s got no verdict. %s", run.attempts, run, trouble)
        runs.abandon(run, str(trouble), retry=trouble.may_pass, due_at=_time_after(trouble.retry_after))
    except ServiceFailure as failure:
        logger.warning("Attempt %d at run %s was lost. %s", run.attempts, run, failure)
        runs.abandon(run, str(failure), due_at=_time_after(failure.retry_after))
    except Exception as error:
        # A challenge is deterministic, so its bug would only happen again.
        runs.abandon(run, traceback.format_exc(), retry=not isinstance(error, ChallengeError))
        logger.exception("Attempt %d at run %s was lost.", run.attempts, run)


def _time_after(seconds: float | None) -> datetime | None:
    return timezone.now() + timedelta(seconds=seconds) if seconds else None


def _play(run: Run, sandbox: Sandbox) -> Report:
    if run.purpose == Purpose.CHECK:
        return references.play(run, sandbox)
    kind = run.phase.competition.format.kinds[run.problem.slug]
    seats = list(run.seats.select_related("submission__team"))
    entries = [
        provider_keys.for_the_broker(seat.entry(), seat.submission, run.phase.competition) for seat in seats
    ]
    try:
        report = _carry_out(run, seats[0].submission, entries, sandbox)
    except EntryFault as fault:
        report = Report(fault=fault)
    # Or a bot that is losing could have the run dropped.
    if report.fault and (run.source.round_id or run.source.attempt_id):
        raise ChallengeError(
            "The challenge let one bot's fault end a run that must have an outcome."
        ) from report.fault
    for seat, entry in zip(seats, entries, strict=True):
        if seat.submission.is_sealed and (source := kind.text(entry)):
            report = sealed(report, seat.index, source)
    return report


def _carry_out(run: Run, first: Submission, entries: list[Entry], sandbox: Sandbox) -> Report:
    chosen = run.phase.competition.format
    challenge, kind = chosen.challenges[run.problem.slug], chosen.kinds[run.problem.slug]
    if run.purpose == Purpose.SCREEN:
        kind.screen(entries[0], sandbox)
    elif run.purpose == Purpose.REVIEW:
        _review(kind.text(entries[0]), may_quote=not first.is_sealed)
    else:
        is_trial = run.purpose == Purpose.TRIAL
        case = run.case.as_value() if run.case else None
        seeds = (case.id,) if case else tuple(run.seeds)
        brief = first.claim.brief.as_value(challenge) if isinstance(challenge, ClaimChallenge) else None
        game = Game(
            seeds, seats=len(entries), trial=is_trial, secret=run.has_hidden_seeds, case=case, brief=brief
        )
        return evaluate(challenge, game, entries, sandbox, kind)
    return Report()


def _review(source: str | None, *, may_quote: bool) -> None:
    if source is None:
        raise review.NoVerdict("This kind of entry has no text for a model to read.", may_pass=False)
    verdict = review.review(source, settings.PODIUM_REVIEW)
    if verdict.verdict == "reject":
        raise EntryRejected("The model's review rejected the entry.", verdict.reason if may_quote else "")


@contextmanager
def _renewing(run: Run, sandbox: Interruptible) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.PODIUM_LEASE_SECONDS / 4):
            try:
                if not runs.renew(run):
                    sandbox.interrupt()
                    return
            except DatabaseError:
                logger.exception("Could not renew the lease on run %s.", run)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
