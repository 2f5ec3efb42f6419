"""Plays one claimed run in a worker, and attributes any fault to the entry, challenge or platform."""

import logging
import traceback
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from django.db import connection
from django.db.models import prefetch_related_objects
from django.utils import timezone

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, EntryFault, EntryRejected, ServiceFailure
from challenges.contracts.requests import Artifact, Audience
from challenges.contracts.submission_kind import Entry
from challenges.resources.provision import Resources
from challenges.runtime.driver import Report, admitted, evaluate
from competitions import blobs, extensions, models
from competitions.judging import provisioning, reference_runs, runs
from competitions.judging.log_redaction import redact_source
from competitions.leases import LeaseLost, renewing
from competitions.models import Run, Seat, Submission
from competitions.schedules.contract import Purpose
from sandboxing.contract import Sandbox
from sandboxing.interruptible import Interruptible
from sandboxing.screening import review

BUILD = "build"  # the artifact of a screening run

logger = logging.getLogger(__name__)


def judge(run: Run, sandbox: Sandbox) -> None:
    interruptible = Interruptible(sandbox)
    try:
        with renewing(lambda: runs.renew(run), on_loss=interruptible.interrupt):
            _play_and_finish(run, interruptible)
    except LeaseLost:
        logger.warning("Run %s was cancelled or went to another worker, so this try is dropped.", run)


@cache
def warm_up(challenge: type[Challenge]) -> None:
    try:
        challenge.warm_up()
    except Exception:
        logger.exception(
            "The challenge %s did not warm up. Its runs are likely to break.", challenge.__name__
        )


def _play_and_finish(run: Run, sandbox: Sandbox) -> None:
    try:
        report = _play(run, sandbox)
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()  # a restart of the database must not cost the run
        runs.finish(run, report)
    except LeaseLost:
        raise
    except review.NoVerdict as error:
        logger.warning("Try %d at run %s got no verdict. %s", run.tries, run, error)
        runs.abandon(run, str(error), retry=error.is_retryable, due_at=_time_after(error.retry_after))
    except ServiceFailure as failure:
        logger.warning("Try %d at run %s was lost. %s", run.tries, run, failure)
        runs.abandon(run, str(failure), due_at=_time_after(failure.retry_after))
    except Exception as error:
        # A challenge is deterministic, so its bug would only happen again.
        runs.abandon(run, traceback.format_exc(), retry=not isinstance(error, ChallengeError))
        logger.exception("Try %d at run %s was lost.", run.tries, run)


def _time_after(seconds: float | None) -> datetime | None:
    return timezone.now() + timedelta(seconds=seconds) if seconds else None


def _play(run: Run, sandbox: Sandbox) -> Report:
    warm_up(type(run.phase.plugins.challenges[run.problem.slug]))
    prefetch_related_objects([run.problem], "datasets")  # read once, so that the digest is of what is played
    resources = provisioning.resources_of(run.problem, sandbox)
    for extension in extensions.of(run.phase.competition):
        extension.prepare_run(run, sandbox, resources)
    play = reference_runs.play if run.purpose == Purpose.CHECK else _play_seats
    digests = {
        "runtime_digest": resources.runtime_digest,
        "resources_digest": run.problem.resources_digest(),
    }
    return replace(play(run, sandbox, resources), **digests)  # type: ignore[arg-type]


def _play_seats(run: Run, sandbox: Sandbox, resources: Resources) -> Report:
    kind = run.phase.plugins.kinds[run.problem.slug]
    seats = run.read_seats()
    builds = _builds(run, seats) if kind.compiles() else {}
    entries = [_prepared_entry(run, seat, builds.get(seat.submission_id)) for seat in seats]
    try:
        report = _screen_or_evaluate(run, seats[0].submission, entries, sandbox, resources)
    except EntryFault as fault:
        report = Report(fault=fault)
    # Otherwise a bot that is losing could get the run dropped by failing.
    if report.fault and run.source.cause_id:
        message = "The challenge let one bot's fault end a run that must have an outcome."
        raise ChallengeError(message) from report.fault
    for seat, entry in zip(seats, entries, strict=True):
        if seat.submission.is_sealed and (source := kind.text(entry)):
            report = redact_source(report, seat.index, source)
    return report


def _builds(run: Run, seats: list[Seat]) -> dict[int, str]:
    """Return the digest of what screening has compiled for each submission, by its primary key."""
    if run.purpose == Purpose.SCREEN:
        return {}
    own = models.Artifact.objects.filter(run__submission__in=[seat.submission_id for seat in seats])
    stored = own.filter(name=BUILD, run__purpose=Purpose.SCREEN)
    # The problem is compared here, or SQLite would search through all of its runs.
    found = stored.values_list("run__problem", "run__submission", "digest")
    return {submission: digest for problem, submission, digest in found if problem == run.problem_id}


def _prepared_entry(run: Run, seat: Seat, build: str | None) -> Entry:
    entry = replace(seat.entry(), build=blobs.read(build) if build else b"")
    for extension in extensions.of(run.phase.competition):
        entry = extension.prepare_entry(run, seat.submission, entry)
    return entry


def _screen_or_evaluate(
    run: Run, first: Submission, entries: list[Entry], sandbox: Sandbox, resources: Resources
) -> Report:
    plugins = run.phase.plugins
    challenge, kind = plugins.challenges[run.problem.slug], plugins.kinds[run.problem.slug]
    if run.purpose == Purpose.SCREEN:
        if build := admitted(entries[0], kind, sandbox, resources).build:
            return Report(artifacts=[Artifact(BUILD, build, Audience.NOBODY)])
    elif run.purpose == Purpose.REVIEW:
        _review(kind.text(entries[0]), may_quote=not first.is_sealed)
    else:
        is_trial = run.purpose == Purpose.TRIAL
        inputs = {"scored_seeds": len(run.phase.seeds)} if is_trial else {}
        game = Game(tuple(run.seeds), len(entries), is_trial, run.has_hidden_seeds, **inputs)
        game = extensions.prepared_game(run, entries[0], game)
        return evaluate(challenge, game, entries, sandbox, kind, resources=resources)
    return Report()


def _review(source: str | None, *, may_quote: bool) -> None:
    if source is None:
        raise review.NoVerdict("This kind of entry has no text for a model to read.", is_retryable=False)
    verdict = review.review(source, settings.PODIUM_REVIEW)
    if verdict.verdict == "reject":
        raise EntryRejected("The model's review rejected the entry.", verdict.reason if may_quote else "")
