"""Fills the fair-play queue."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import DatabaseError, transaction
from django.db.models import Q
from django.utils import timezone

from formats.season.contracts.marks import marks_in
from formats.season.contracts.session import Session
from formats.season.models import Attempt, FairPlayFlag, SubRound
from formats.season.services import calls, fair_play_checks
from formats.season.services.fair_play_checks import Finding, Kind, Trace

MARKS_A_QUERY = 400

logger = logging.getLogger(__name__)


def examine_finished() -> None:
    """Look at each sub-round once its deadline has passed. Doing it twice adds nothing."""
    for sub_round in SubRound.objects.filter(is_examined=False, deadline_at__lte=timezone.now()):
        if sub_round.window.phase.competition.stoppage:
            continue
        signals = [
            FairPlayFlag(
                kind=kind, attempt_id=attempt, other_id=other, evidence=evidence.replace("\0", "\ufffd")
            )
            for kind, attempt, other, evidence in _findings(sub_round)
        ]
        with transaction.atomic():
            FairPlayFlag.objects.bulk_create(signals, ignore_conflicts=True)
            SubRound.objects.filter(pk=sub_round.pk, deadline_at=sub_round.deadline_at).update(
                is_examined=True
            )


def _findings(sub_round: SubRound) -> list[Finding]:
    found: list[Finding] = []
    traces: list[Trace] = []

    @contextmanager
    def checking(what: str, attempt: int, team: int) -> Iterator[None]:
        """A check that raises becomes a signal, and the other checks go on."""
        try:
            yield
        except DatabaseError:
            raise  # the sub-round stays unexamined, and is tried again
        except Exception as error:
            logger.exception("Could not check %s in the sub-round %s.", what, sub_round)
            evidence = f"Podium could not check {what}, so look at it yourself. The check raised {error!r}."
            found.append(Finding(Kind.CHECK_FAILED, attempt, team, evidence))

    for attempt in sub_round.attempts.prefetch_related("phase__competition", "problem").reverse():
        with checking("this attempt", attempt.pk, attempt.team_id):
            traces.append(_trace(attempt, sub_round, session := calls.rebuilt(attempt)))
            for suspicion in session.world.verify(attempt.note).suspicions:
                found.append(Finding(Kind.ACTED_WITHOUT_READING, attempt.pk, attempt.team_id, suspicion))
    if not traces:
        return found
    with checking("the sub-round's attempts for other bots' marks", traces[0].attempt, traces[0].team):
        owners = _mark_owners(sub_round, traces)
        for trace in traces:
            found.extend(fair_play_checks.foreign_marks(trace, owners))
    with checking("the sub-round's attempts for the same rare error", traces[0].attempt, traces[0].team):
        found.extend(fair_play_checks.rare_errors(traces))
    with checking("the sub-round's attempts for matching timing", traces[0].attempt, traces[0].team):
        found.extend(fair_play_checks.matching_timing(traces))
    return found


def _mark_owners(sub_round: SubRound, traces: Sequence[Trace]) -> dict[str, int]:
    """The team of each mark that any of the agents wrote."""
    marks = sorted({mark for trace in traces for _, text in trace.texts() for mark in marks_in(text)})
    owners: dict[str, int] = {}
    everyone = Attempt.objects.filter(phase__competition=sub_round.window.phase.competition_id)
    for start in range(0, len(marks), MARKS_A_QUERY):
        some = marks[start : start + MARKS_A_QUERY]
        for attempt in everyone.filter(Q(canary__in=some) | Q(watermark__in=some)):
            owners |= dict.fromkeys([attempt.canary, attempt.watermark], attempt.team_id)
    return owners


def _trace(attempt: Attempt, sub_round: SubRound, session: Session) -> Trace:
    return Trace(
        attempt=attempt.pk,
        team=attempt.team_id,
        joined=(attempt.joined_at - sub_round.opens_at).total_seconds(),
        calls=[call for call, _ in session.steps],
        failed=["error" in result for _, result in session.steps],
        note=attempt.note,
    )
