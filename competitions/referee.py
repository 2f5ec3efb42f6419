"""Carries out one claimed run in a worker, and sorts whatever goes wrong by its owner."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from challenges.contract import Game
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError, EntryFault, EntryRejected
from competitions.models import Run
from competitions.schedules.contract import Purpose
from competitions.services import runs
from sandboxing.contract import Sandbox
from sandboxing.screening import review

logger = logging.getLogger(__name__)


def judge(run: Run, sandbox: Sandbox) -> None:
    try:
        with _renewing(run):
            _attempt(run, sandbox)
    except runs.LeaseLost:
        logger.warning("Run %s went to another worker meanwhile, so this attempt is dropped.", run)


def _attempt(run: Run, sandbox: Sandbox) -> None:
    try:
        runs.finish(run, _play(run, sandbox))
    except runs.LeaseLost:
        raise
    except review.NoVerdict as trouble:
        logger.warning("Attempt %d at run %s got no verdict. %s", run.attempts, run, trouble)
        asked = trouble.retry_after and timezone.now() + timedelta(seconds=trouble.retry_after)
        runs.abandon(run, str(trouble), retry=trouble.may_pass, due_at=asked or None)
    except Exception as error:
        logger.exception("Attempt %d at run %s was lost.", run.attempts, run)
        # A challenge is deterministic, so its bug would only happen again.
        runs.abandon(run, traceback.format_exc(), retry=not isinstance(error, ChallengeError))


def _play(run: Run, sandbox: Sandbox) -> Report:
    chosen = run.phase.competition.format
    challenge, kind = chosen.challenges[run.problem.slug], chosen.kinds[run.problem.slug]
    entries = [seat.submission.entry() for seat in run.seats.select_related("submission")]
    try:
        if run.purpose == Purpose.SCREEN:
            kind.screen(entries[0], sandbox)
        elif run.purpose == Purpose.REVIEW:
            _review(kind.text(entries[0]))
        else:
            game = Game(tuple(run.seeds), seats=len(entries), trial=run.purpose == Purpose.TRIAL)
            return evaluate(challenge, game, entries, sandbox, kind)
    except EntryFault as fault:
        return Report(fault=fault)
    return Report()


def _review(source: str | None) -> None:
    if source is None:
        raise review.NoVerdict("This kind of entry has no text for a model to read.", may_pass=False)
    verdict = review.review(source, settings.PODIUM_REVIEW)
    if verdict.verdict == "reject":
        raise EntryRejected("The model's review rejected the entry.", verdict.reason)


@contextmanager
def _renewing(run: Run) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.PODIUM_LEASE_SECONDS / 4):
            try:
                if not runs.renew(run):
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
