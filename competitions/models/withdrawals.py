"""Finds the entries whose results do not count, although no ruling names those results."""

from django.db.models import Q, QuerySet

from competitions.compiled_queries import compiled
from competitions.models.phase import Phase
from competitions.models.run import Run
from competitions.models.submission import Finalist, Submission
from competitions.schedules.contract import Purpose
from scoring.ledger import Action


def withdrawn_entries(phase: Phase) -> list[int]:
    """Return the numbers of submissions that were cancelled halfway, or are void entries in a final."""
    numbers = {*_cancelled_halfway(phase.pk), *copies_of_void_entries(phase)}
    if phase.final_started_at:
        numbers.update(entry.number for entry in _void_entries(phase.finalists.all()))
    return sorted(numbers)


@compiled
def _cancelled_halfway(phase: int) -> QuerySet[Submission, int]:
    scored = Q(runs__purpose=Purpose.SCORE, runs__state=Run.State.DONE)
    cancelled = Submission.objects.filter(scored, phase=phase, status=Submission.Status.CANCELLED)
    return cancelled.values_list("number", flat=True)


def copies_of_void_entries(phase: Phase) -> list[int]:
    """Return the numbers of a blind final's copies of entries whose original is void."""
    if not (before := phase.previous() if phase.is_blind else None):
        return []
    void = {(entry.team_id, entry.digest) for entry in _void_entries(before.finalists.all())}
    copies = phase.submissions.filter(team__in=[team for team, _ in void])
    return [copy.number for copy in copies if (copy.team_id, copy.digest) in void]


def is_void(submission: Submission) -> bool:
    """Return whether the submission was scored, and rulings have voided all of those results."""
    scored = Run.objects.filter(submission=submission, purpose=Purpose.SCORE, result__isnull=False)
    runs = scored.select_related("result").prefetch_related("result__rulings")
    return bool(runs) and all(run.result.is_void for run in runs)


def _void_entries(finalists: QuerySet[Finalist]) -> list[Submission]:
    entries = Submission.objects.filter(pk__in=finalists.values("submission"))
    return list(filter(is_void, entries.filter(runs__result__rulings__action=Action.VOID).distinct()))
