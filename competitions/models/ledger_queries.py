"""Selects the results and rulings that apply to a phase."""

from collections.abc import Iterable

from django.db import models
from django.db.models import Q

from competitions.compiled_queries import compiled
from competitions.models.extension_bases import on_withdrawn_input
from competitions.models.ledger import Result, Ruling
from competitions.models.phase import Phase
from competitions.models.run import Run
from competitions.models.withdrawals import withdrawn_entries
from scoring import ledger
from scoring.values import Status


def results_in(phase: Phase, *, is_public: bool) -> models.QuerySet[Result]:
    """Return the results that the scoring gets. If `is_public`, leave out the hidden ones."""
    results = phase.competition.results.filter(Q(status=Status.SUCCEEDED) | ~Q(replaces=None), phase=phase)
    results = results.exclude(on_withdrawn_input()).defer("settings", "kind_settings", "seeds")
    if not is_public:
        return results
    hidden = Run.objects.filter(phase=phase, is_hidden=True, result__isnull=False).values("result__number")
    results = results.exclude(number__in=hidden).exclude(replaces__in=hidden)
    return results.filter(entered_at__lt=phase.hidden_from) if phase.hidden_from else results


def rulings_on(phase: Phase, withdrawn: Iterable[int] | None = None) -> list[ledger.Ruling]:
    """Return the phase's rulings. Pass `withdrawn` if you have read `withdrawn_entries` already."""
    ruled = [value for ruling in _all_rulings(phase.competition_id, phase.pk) for value in ruling.as_values()]
    return ruled + ledger.withdrawals(withdrawn_entries(phase) if withdrawn is None else withdrawn)


def is_ruled_after(phase: Phase, number: int, is_public: bool) -> bool:
    """Return whether a ruling after this ledger item can change the phase's board."""
    for ruling in _later_rulings(phase.competition_id, phase.pk, number):
        if ruling.target and not ruling.target.results().filter(phase=phase).exists():
            continue
        is_elsewhere = (subject := ruling.result or ruling.batch) and subject.phase_id != phase.pk
        if not (is_elsewhere or (is_public and ruling.is_hidden)):
            return True
    return False


def barred_in(phase: Phase) -> set[int | None]:
    """Return the ids of the teams that are disqualified in the phase."""
    on_teams = _applying_to(phase.competition_id, phase.pk).exclude(team=None)
    return ledger.disqualified(value for ruling in on_teams for value in ruling.as_values())


def _applying_to(competition: int, phase: int) -> models.QuerySet[Ruling]:
    return Ruling.objects.filter(Q(phase=None) | Q(phase=phase), competition=competition)


@compiled
def _all_rulings(competition: int, phase: int) -> models.QuerySet[Ruling]:
    return _applying_to(competition, phase).select_related("result", "submission")


@compiled
def _later_rulings(competition: int, phase: int, number: int) -> models.QuerySet[Ruling]:
    later = _applying_to(competition, phase).filter(number__gt=number)
    return later.exclude(action__in=ledger.LEAVE_BOARDS_ALONE)
