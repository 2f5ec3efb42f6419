"""Marks the rows that a submission without a verdict may still change."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from competitions.models import Phase, Submission
from leaderboards.models import Row
from scoring import board as values
from scoring.plugin import SettingsError


def undecided(phase: int, hidden_from: datetime | None) -> QuerySet[Submission]:
    """Return the submissions that have no verdict yet, as far as the public may know."""
    found = Submission.objects.filter(phase=phase, status__in=Submission.UNDECIDED)
    return found.filter(submitted_at__lt=hidden_from) if hidden_from else found


def shown_cells(phase: Phase, rows: Sequence[Row], oldest: int | None) -> list[dict[str, values.Cell]]:
    """Return each row's cells, marked provisional if submission `oldest` or a later one may change them."""
    try:
        scoring = phase.plugins.scoring if oldest else None
    except SettingsError:
        scoring = None
    flags = (bool(scoring and oldest and scoring.is_provisional(row.as_value(), oldest)) for row in rows)
    return [{**row.cells, "provisional": flag} for row, flag in zip(rows, flags, strict=True)]
