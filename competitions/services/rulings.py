"""The decisions of organizers, maintainers and entrants, appended to the ledger."""

from collections.abc import Iterable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from competitions.boards import keeper
from competitions.models import Attempt, Competition, Ledger, Ruling, Submission, SubRound, Team
from competitions.models.attempt import uses_up_turn
from competitions.models.ledger import last_ruling_on
from competitions.services import audit, verification
from competitions.services.refusal import Refusal
from scoring.ledger import CLAIM_ACTIONS, Action


@transaction.atomic
def append(ruling: Ruling) -> None:
    """Number and save a new ruling and recompute the boards. Raises Refusal."""
    _record(ruling)
    if not _is_unseen(ruling):
        refresh_boards(ruling.competition_id)


@transaction.atomic
def append_all(proposed: Iterable[Ruling]) -> int:
    """Those of them that can be made and change something. Says how many that were."""
    made = []
    for ruling in proposed:
        with suppress(ValidationError):
            ruling.clean()
            _record(ruling)
            made.append(ruling)
    for competition in {ruling.competition_id for ruling in made if not _is_unseen(ruling)}:
        refresh_boards(competition)
    return len(made)


def _is_unseen(ruling: Ruling) -> bool:
    """Whether it is about what a board hides. The board's number must not count such a ruling."""
    if result := ruling.result:
        return result.phase.hides(result.entered_at)
    return bool(ruling.submission and ruling.submission.phase.hides(ruling.submission.submitted_at))


def _record(ruling: Ruling) -> None:
    played = ruling.batch or ruling.attempt or (ruling.sub_round.window if ruling.sub_round else None)
    subject = played.phase if played else ruling.result or ruling.team or ruling.submission
    assert subject
    ruling.competition_id = subject.competition_id
    ruling.number = Ledger.lock(ruling.competition_id).next_record()
    if ruling.action in CLAIM_ACTIONS:
        verification.check(ruling)
    ruling.save()
    audit.note(
        ruling.competition_id,
        ruling.author or f"The team {ruling.submission and ruling.submission.team}",
        ruling.summary(),
    )
    if ruling.sub_round and ruling.action == Action.RESTORE:
        _restore(ruling.sub_round, ruling)
    else:
        _end_attempts(ruling)


@transaction.atomic
def review(
    submission: Submission, actions: Iterable[Action], *, user_id: int, digest: str, note: str = ""
) -> None:
    """A maintainer's rulings on a record: all or none. The note goes with the first. Raises Refusal."""
    for action in actions:
        append(Ruling(action=action, submission=submission, author_id=user_id, digest=digest, reason=note))
        note = ""


def withdraw(submission: Submission, team: Team | None, reason: str = "") -> None:
    """Raises Refusal."""
    if team != submission.team:
        raise Refusal("not_entrant", "Only its entrant can withdraw a record.")
    append(Ruling(action=Action.WITHDRAW, submission=submission, digest=submission.digest, reason=reason))


@transaction.atomic
def refresh_boards(competition_id: int) -> None:
    """Call it after any change to what the boards show, such as settings or a team's name."""
    Ledger.lock(competition_id)
    for phase in Competition.objects.get(pk=competition_id).phases.all():
        keeper().refresh(phase)


def _restore(sub_round: SubRound, ruling: Ruling) -> None:
    own = sub_round.attempts.all()
    again = sub_round.window.attempts.filter(uses_up_turn(timezone.now()), problem=sub_round.problem)
    if played := again.filter(team__in=own.values("team")).first():
        raise Refusal("attempt_used", f"It cannot be restored: {played.team} has played again in its place.")
    SubRound.objects.filter(pk=sub_round.pk).update(is_void=False)
    own.update(is_returned=False)
    for attempt in own:  # one that was void by itself stays so
        last = last_ruling_on(attempt)
        if last and last.action == Action.VOID:
            _record(Ruling(action=Action.VOID, attempt=attempt, reason=last.reason, author=ruling.author))


def _end_attempts(ruling: Ruling) -> None:
    ended = Attempt.objects.none()
    if ruling.sub_round:
        SubRound.objects.filter(pk=ruling.sub_round.pk).update(is_void=True)
        (ended := ruling.sub_round.attempts.all()).update(is_returned=True)
    elif ruling.team and ruling.action == Action.DISQUALIFY:
        ended = ruling.team.attempts.filter(**({"phase": ruling.phase} if ruling.phase else {}))
    ended.filter(ending="", deadline_at__gt=timezone.now()).update(ending=Attempt.Ending.RULING)
