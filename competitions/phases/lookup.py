"""Finds or locks a phase."""

from django.http import Http404
from django.utils import timezone

from competitions.models import Competition, Ledger, Phase


def chosen_phase(competition: Competition, slug: str | None) -> Phase:
    """Return the phase with this slug, or the current phase if no slug is given. Raises Http404."""
    if not slug:
        return competition.current_phase(timezone.now())
    for phase in competition.phases.all():
        if phase.slug == slug:
            return phase
    raise Http404


def lock_phase(phase: Phase) -> Phase:
    """Take the competition's lock, and return the phase freshly read from the database."""
    Ledger.lock(phase.competition_id)
    return Phase.objects.select_related("competition").get(pk=phase.pk)
