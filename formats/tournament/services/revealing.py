"""Reveals a stage's hidden matches one by one, in an order that gives no other result away."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from competitions.judging import hidden_runs
from competitions.models import Phase
from competitions.phases.lookup import lock_phase
from competitions.refusal import Refusal
from formats.tournament.models import Stage, stage_of
from formats.tournament.services import playing, results
from formats.tournament.stages.values import Match


def revealable(stage: Stage) -> list[Match]:
    """Return the matches whose teams are public, and whose result is ready but hidden."""
    if not stage.drawn_at or stage.phase.hides(timezone.now()):
        return []
    decided = {
        (each.slot, each.teams)
        for each in results.progress(stage, is_public=False).matches
        if each.series.is_decided
    }
    public = results.progress(stage, is_public=True).matches
    return [each for each in public if each.series.due and (each.slot, each.teams) in decided]


@transaction.atomic
def reveal(phase: Phase, slots: Collection[int]) -> list[Match]:
    """Reveal the matches in these slots, and return them. Raises Refusal if none can be revealed."""
    stage = stage_of(phase := lock_phase(phase))
    if not (stage and (matches := [each for each in revealable(stage) if each.slot in slots])):
        raise Refusal("no_change", "That match is public already, or is still being played.")
    lineup = stage.lineup()
    prefixes = tuple(results.key_prefix(each, lineup) for each in matches)
    hidden = stage.runs.filter(is_hidden=True)
    own = [pk for pk, key in hidden.values_list("pk", "key") if key.startswith(prefixes)]
    hidden_runs.reveal(phase, hidden.filter(pk__in=own))
    playing.advance(phase)
    return matches
