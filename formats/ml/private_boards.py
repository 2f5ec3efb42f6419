"""Plays and publishes the private board once a phase has ended."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from competitions import audit
from competitions.models import Phase
from competitions.phases import controls, finals
from competitions.phases.error_logging import logging_errors
from competitions.refusal import Refusal
from scoring.private_split import PrivateSplit


def due_at(phase: Phase) -> datetime | None:
    """Return when the private board appears by itself, if it does.

    It never does before a later phase, whose teams could tune for it. Publishing freezes the uploads, so a
    board that the organizer withdraws stays withdrawn.
    """
    scoring = phase.plugins.scoring
    if not (isinstance(scoring, PrivateSplit) and scoring.publish_after_minutes and finals.is_played(phase)):
        return None
    is_last = not phase.competition.phases.filter(starts_at__gt=phase.starts_at).exists()
    if phase.ends_at and is_last and not (phase.uploads_frozen or phase.paused_at or phase.hidden_from):
        return phase.ends_at + timedelta(minutes=scoring.publish_after_minutes)
    return None


def publish_due() -> None:
    """This is a periodic task. A refusal, as for an open error, leaves the phase for the next call."""
    ended = Phase.objects.filter(
        ends_at__lte=timezone.now(), final_at=None, uploads_frozen=False, has_open_seeds=False
    )
    for phase in ended.filter(
        competition__scoring="private-split", competition__is_draft=False, submissions__isnull=False
    ).distinct():
        with logging_errors("private board", phase), suppress(Refusal):
            if (moment := due_at(phase)) and moment <= timezone.now():
                if not phase.final_started_at:
                    controls.start_final(phase)
                controls.publish_final(phase)
                audit.note(phase.competition_id, "The clock", f"Published the private board of {phase}.")
