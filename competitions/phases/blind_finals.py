"""Starts a blind final: a phase that plays each team's chosen entry again, and hides the results."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from competitions.models import Phase, Submission
from competitions.phases import admission, finals, lookup
from competitions.phases.error_logging import logging_errors
from competitions.refusal import Refusal
from competitions.submissions import intake, pending_uploads


def seat_due_finalists() -> None:
    """Enter the finalists of each blind final that has started. This is a periodic task."""
    due = Phase.objects.filter(is_blind=True, is_seated=False, paused_at=None, competition__is_draft=False)
    for phase in due.filter(starts_at__lte=timezone.now()):
        with logging_errors("final", phase), suppress(Refusal), transaction.atomic():
            seat_finalists(lookup.lock_phase(phase))


def seat_finalists(phase: Phase) -> None:
    """Enter each missing team's chosen entry. `phase` comes from `lock_phase`. Raises Refusal."""
    before = phase.previous()
    if not (phase.is_blind and before) or phase.state(timezone.now()) == "upcoming" or phase.has_open_seeds:
        raise Refusal("not_open", "Only a blind final that has started takes the teams' chosen entries.")
    if refusal := obstacle(before) or intake.phase_obstacle(phase):
        raise refusal
    if reason := admission.undecided(phase):
        raise Refusal("round_unfinished", f"The final admits only the top {phase.admits}. {reason}")
    finals.lock_in_choices(before)
    absent = before.finalists.exclude(team__in=phase.submissions.values("team"))
    for finalist in absent.select_related("team", "submission").order_by("submission__number"):
        if not intake.exclusion(finalist.team, phase):
            chosen = finalist.submission
            intake.accept(
                finalist.team,
                phase,
                chosen.entry(),
                is_sealed=chosen.is_sealed,
                problem=chosen.problem,
                fields=chosen.description,
            )
    phase.is_seated = True
    phase.save(update_fields=["is_seated"])


def obstacle(before: Phase) -> Refusal | None:
    """Return why the blind final cannot start yet. An entry without a verdict may be its team's best."""
    if before.paused_at:
        return Refusal("paused", f"{before} is paused. Resume it first.")
    if before.ends_at and pending_uploads.any_before(before.competition.slug, before.ends_at):
        return Refusal("round_unfinished", f"Uploads that reached {before} in time are still being stored.")
    if waiting := before.submissions.filter(status__in=Submission.UNDECIDED).count():
        message = f"Entries of {before} that have no verdict: {waiting}. Let them finish, or cancel them."
        return Refusal("round_unfinished", message)
    return finals.open_rejudge(before)
