"""The model that a bot's owner declares. Each change is a new submission."""

from django.db import transaction
from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from competitions.models import Ledger, Phase, Submission, Team
from competitions.phases.local_times import format_time
from competitions.refusal import Refusal
from competitions.submissions.storing import enter_directly
from formats.season.contracts.kind import Declaration
from formats.season.models import Window


def declared(team: Team) -> Declaration:
    submission = team.submissions.first()
    return Declaration.model_validate_json(submission.entry().content) if submission else Declaration()


@transaction.atomic
def declare(team: Team, declaration: Declaration) -> None:
    """Save the declaration if it has changed. Raises Refusal if the model cannot be changed now."""
    Ledger.lock(team.competition_id)
    if declaration != declared(team):
        if refusal := change_refusal(team):
            raise refusal
        _enter(team, team.competition.current_phase(timezone.now()), declaration)


def change_refusal(team: Team) -> Refusal | None:
    """Refuse changes during a window, unless the bot has no model yet and has not joined in that window."""
    now = timezone.now()
    windows = Window.objects.filter(phase__competition=team.competition_id)
    window = windows.filter(opens_at__lte=now, closes_at__gt=now).first()
    if window and (declared(team).division or window.attempts.filter(team=team).exists()):
        advice = f"Try after {format_time(window.closes_at, team.competition.time_zone)}."
        return Refusal("model_locked", f"The model cannot be changed while a window is open. {advice}")
    return None


def current_submission(team: Team, phase: Phase) -> Submission:
    """Return the team's declaration, saving an empty one if needed. Call it under the competition's lock."""
    return team.submissions.first() or _enter(team, phase, Declaration())


def _enter(team: Team, phase: Phase, declaration: Declaration) -> Submission:
    entry = Entry("model.json", declaration.model_dump_json().encode())
    return enter_directly(team, phase, entry, declaration.division)
