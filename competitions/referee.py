"""Carries out one claimed run in a worker, and sorts whatever goes wrong by its owner."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, connection

from challenges.contract import Game
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError, EntryFault
from competitions.models import Run
from competitions.schedules.contract import Purpose
from competitions.services import runs
from sandboxing.contract import Sandbox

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
    except Exception as error:
        logger.exception("Attempt %d at run %s was lost.", run.attempts, run)
        # A challenge is deterministic, so its bug would only happen again.
        runs.abandon(run, traceback.format_exc(), retry=not isinstance(error, ChallengeError))


def _play(run: Run, sandbox: Sandbox) -> Report:
    chosen = run.phase.competition.format
    challenge, kind = chosen.challenges[run.problem.slug], chosen.kinds[run.problem.slug]
    entries = [seat.submission.entry() for seat in run.seats.select_related("submission")]
    if run.purpose != Purpose.SCREEN:
        game = Game(tuple(run.seeds), seats=len(entries), trial=run.purpose == Purpose.TRIAL)
        return evaluate(challenge, game, entries, sandbox, kind)
    try:
        kind.screen(entries[0], sandbox)
    except EntryFault as fault:
        return Report(fault=fault)
    return Report()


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
