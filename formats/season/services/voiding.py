"""Applies rulings to attempts and sub-rounds."""

from django.utils import timezone

from competitions.judging import rulings
from competitions.models import Ruling
from competitions.refusal import Refusal
from formats.season.models import Attempt, SubRound, uses_up_turn
from scoring.ledger import Action


def apply_ruling(ruling: Ruling) -> None:
    """Void or restore a sub-round, and end the attempts that the ruling stops. Raises Refusal."""
    ended = Attempt.objects.none()
    if isinstance(sub_round := ruling.target, SubRound):
        if ruling.action == Action.RESTORE:
            return _restore(sub_round, ruling)
        SubRound.objects.filter(pk=sub_round.pk).update(is_void=True)
        (ended := sub_round.attempts.all()).update(is_returned=True)
    elif ruling.team and ruling.action == Action.DISQUALIFY:
        ended = ruling.team.attempts.filter(**({"phase": ruling.phase} if ruling.phase else {}))
    ended.filter(ending="", deadline_at__gt=timezone.now()).update(ending=Attempt.Ending.RULING)
    return None


def _restore(sub_round: SubRound, ruling: Ruling) -> None:
    own = sub_round.attempts.all()
    again = sub_round.window.attempts.filter(uses_up_turn(timezone.now()), problem=sub_round.problem)
    if played := again.filter(team__in=own.values("team")).first():
        raise Refusal("attempt_used", f"It cannot be restored: {played.team} has played again in its place.")
    SubRound.objects.filter(pk=sub_round.pk).update(is_void=False)
    own.update(is_returned=False)
    for attempt in own:  # an attempt that was voided by itself stays void
        if (last := attempt.last_ruling()) and last.action == Action.VOID:
            renewed = Ruling(action=Action.VOID, target=attempt, reason=last.reason, author=ruling.author)
            rulings.append_without_refresh(renewed)
