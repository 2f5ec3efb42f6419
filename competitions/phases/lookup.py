"""Finding what an address names."""

from django.http import Http404
from django.utils import timezone

from competitions.models import Competition, Ledger, Phase


def chosen_phase(competition: Competition, slug: str | None) -> Phase:
    """The phase of that name, or the current one."""
    if not slug:
        return competition.current_phase(timezone.now())
    for phase in competition.phases.all():
        if phase.slug == slug:
            return phase
    raise Http404


def lock_phase(phase: Phase) -> Phase:
    """The phase as it is once the caller's transaction holds its competition's lock."""
    Ledger.lock(phase.competition_id)
    return Phase.objects.select_related("competition").get(pk=phase.pk)
