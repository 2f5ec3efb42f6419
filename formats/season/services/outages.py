"""Finds the attempts that lost time because the server was down, so that their bots may play again."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from formats.season.models import SubRound

HEARTBEAT_INTERVAL = timedelta(seconds=5)
MIN_OUTAGE = timedelta(seconds=30)


def watch_sub_rounds() -> None:
    """Save a heartbeat on each running sub-round. A long gap since the last heartbeat is an outage."""
    now = timezone.now()
    running = SubRound.objects.filter(opens_at__lte=now).exclude(clock_seen_at__gte=F("deadline_at"))
    for sub_round in running.exclude(clock_seen_at__gt=now - HEARTBEAT_INTERVAL):
        outage_at = (sub_round.clock_seen_at or sub_round.opens_at) + MIN_OUTAGE
        with transaction.atomic():
            if min(now, sub_round.deadline_at) > outage_at:
                sub_round.attempts.filter(ending="", joined_at__lt=outage_at).update(was_interrupted=True)
            SubRound.objects.filter(pk=sub_round.pk).update(clock_seen_at=now)
