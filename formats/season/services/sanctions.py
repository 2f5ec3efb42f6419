"""What an organizer decides about a fair-play signal."""

from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db import transaction

from competitions.judging import rulings
from competitions.models import Ruling, Team
from formats.season.models import Attempt, FairPlayFlag
from scoring.ledger import Action


class Sanction(StrEnum):
    WARN = "warn"
    VOID = "void"
    DISQUALIFY = "disqualify"  # for the attempt's phase
    BAN = "ban"


@transaction.atomic
def impose(signal: FairPlayFlag, team: Team, sanction: Sanction, reason: str, author_id: int) -> Ruling:
    """On either of the signal's bots. Raises ValidationError."""
    ruling = Ruling(action=Action.DISQUALIFY, team=team, reason=reason, author_id=author_id)
    match sanction:
        case Sanction.WARN:
            ruling.action = Action.WARN
        case Sanction.VOID:
            ruling.action, ruling.team, ruling.target = Action.VOID, None, _attempt_of(team, signal)
        case Sanction.DISQUALIFY:
            ruling.phase = signal.attempt.phase
    ruling.clean()
    rulings.append(ruling)
    close(signal)
    return ruling


def close(signal: FairPlayFlag) -> None:
    FairPlayFlag.objects.filter(pk=signal.pk).update(is_open=False)


def _attempt_of(team: Team, signal: FairPlayFlag) -> Attempt:
    flagged = signal.attempt
    if flagged.team_id == team.pk and flagged.window_id:
        return flagged
    same = team.attempts.filter(
        window=flagged.window, problem=flagged.problem, is_returned=flagged.is_returned
    )
    if flagged.window_id is None or (attempt := same.first()) is None:
        raise ValidationError(f"{team} has no counted attempt at {flagged.problem} in that window.")
    return attempt
