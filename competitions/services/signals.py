"""Fills the fair-play queue."""

import logging

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from challenges.tools.marks import marks_in
from competitions import fair_play
from competitions.models import Attempt, Signal, SubRound
from competitions.services import calls

MARKS_A_QUERY = 400

logger = logging.getLogger(__name__)


def examine_finished() -> None:
    """Look at each sub-round once its deadline has passed. Doing it twice adds nothing."""
    for sub_round in SubRound.objects.filter(is_examined=False, deadline_at__lte=timezone.now()):
        if sub_round.window.phase.competition.stoppage:
            continue
        try:
            signals = _signals(sub_round)
        except Exception:
            logger.exception("The sub-round %s could not be examined for fair play.", sub_round)
            signals = []
        with transaction.atomic():
            Signal.objects.bulk_create(signals, ignore_conflicts=True)
            SubRound.objects.filter(pk=sub_round.pk, deadline_at=sub_round.deadline_at).update(
                is_examined=True
            )


def _signals(sub_round: SubRound) -> list[Signal]:
    attempts = sub_round.attempts.prefetch_related("phase__competition", "problem").reverse()
    traces = [_trace(attempt, sub_round) for attempt in attempts]
    marks = sorted({mark for trace in traces for _, text in trace.texts() for mark in marks_in(text)})
    owners: dict[str, int] = {}
    everyone = Attempt.objects.filter(phase__competition=sub_round.window.phase.competition_id)
    for start in range(0, len(marks), MARKS_A_QUERY):
        some = marks[start : start + MARKS_A_QUERY]
        for attempt in everyone.filter(Q(canary__in=some) | Q(watermark__in=some)):
            owners |= dict.fromkeys([attempt.canary, attempt.watermark], attempt.team_id)
    return [
        Signal(kind=each.kind, attempt_id=each.attempt, other_id=each.other, evidence=each.evidence)
        for each in fair_play.findings(traces, owners)
    ]


def _trace(attempt: Attempt, sub_round: SubRound) -> fair_play.Trace:
    session = calls.rebuilt(attempt)
    return fair_play.Trace(
        attempt=attempt.pk,
        team=attempt.team_id,
        joined=(attempt.joined_at - sub_round.opens_at).total_seconds(),
        calls=[call for call, _ in session.steps],
        failed=["error" in result for _, result in session.steps],
        note=attempt.note,
        suspicions=session.world.verify(attempt.note).suspicions,
    )
