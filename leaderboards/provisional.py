"""Marks the rows that a submission without a verdict may still change."""

from collections.abc import Sequence

from django.db.models import QuerySet

from competitions.models import Phase, Submission
from leaderboards.models import Row
from scoring import board as values
from scoring.plugin import SettingsError


def undecided(phase: Phase) -> QuerySet[Submission]:
    """Return the submissions that have no verdict yet, as far as the public may know."""
    found = phase.submissions.filter(status__in=Submission.UNDECIDED)
    return found.filter(submitted_at__lt=phase.hidden_from) if phase.hidden_from else found


def shown_cells(phase: Phase, rows: Sequence[Row], oldest: int | None) -> list[dict[str, values.Cell]]:
    """Return each row's cells, marked provisional if submission `oldest` or a later one may change them."""
    try:
        scoring = phase.plugins.scoring if oldest else None
    except SettingsError:
        scoring = None
    flags = (bool(scoring and oldest and scoring.is_provisional(row.as_value(), oldest)) for row in rows)
    return [{**row.cells, "provisional": flag} for row, flag in zip(rows, flags, strict=True)]
