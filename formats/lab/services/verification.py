"""What it takes to rule on a claim. `rulings.append` asks here, so no route can go round it."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from competitions.judging.rulings import append, claim_status, set_aside
from competitions.models import Maintainer, Ruling, Submission, Team
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.models import Claim
from scoring.ledger import CHECKS_FAILED, Action, ClaimStatus

CHECK_FAILED = "An automated check has failed."


def is_displayed(submission: Submission) -> bool:
    actions = [
        ruling.action for ruling in submission.rulings.all() if ruling.action in (Action.SHOW, Action.HIDE)
    ]
    return actions[-1:] == [Action.SHOW]


def has_failed_a_check(submission: Submission) -> bool:
    played = submission.seats.filter(run__purpose=Purpose.SCORE, run__batch=None)
    return any(metrics.get(CHECKS_FAILED) for metrics in played.values_list("metrics", flat=True))


def obstacles(claim: Claim) -> Iterator[str]:
    """Why nobody could verify it now."""
    submission, challenge = (
        claim.submission,
        claim.submission.competition.plugins.challenge_of(ClaimChallenge),
    )
    assert challenge
    if (status := claim_status(submission)) is not ClaimStatus.UNVERIFIED:
        yield f"It is {status}{' already' * (status is ClaimStatus.VERIFIED)}."
    if reason := set_aside(submission):
        yield reason
    yield from claim.as_value(challenge).obstacles
    if submission.status == Submission.Status.ERROR:
        yield "Its automated checks could not be run. Tell the organizer."
    elif submission.status != Submission.Status.SUCCEEDED:
        yield "Its automated checks have not been run yet."
    elif has_failed_a_check(submission):
        yield CHECK_FAILED


def bar_to_ruling(submission: Submission, user_id: int | None) -> Refusal | None:
    listed = Maintainer.objects.filter(
        competition=submission.competition_id, user=user_id or 0, user__is_active=True
    )
    if (maintainer := listed.first()) is None:
        return Refusal("not_maintainer", "Only a listed maintainer of this competition may rule on a record.")
    accounts = submission.team.members, submission.team.former_members
    is_member = any(each.filter(user=maintainer.user_id).exists() for each in accounts)
    if is_member or maintainer.teams.filter(pk=submission.team_id).exists():
        return Refusal("is_entrant", "A maintainer cannot rule on a record of their own team.")
    return None


def check(ruling: Ruling) -> None:
    """Call it under the competition's lock. Raises Refusal."""
    if (claim := Claim.objects.filter(pk=ruling.submission_id or 0).first()) is None:
        raise Refusal("invalid", "That ruling is about a record, and must name one.")
    submission, status = claim.submission, claim_status(claim.submission)
    if ruling.action == Action.WITHDRAW:
        if ruling.author_id:
            raise Refusal(
                "not_entrant", "Only its entrant can withdraw a record. A maintainer can dispute it."
            )
    elif refusal := bar_to_ruling(submission, ruling.author_id):
        raise refusal
    if ruling.digest != submission.digest:
        raise Refusal("other_digest", "The digest that was reviewed is not this record's. Open it again.")
    if ruling.action in (Action.DISPUTE, Action.SETTLE) and not ruling.reason.strip():
        raise Refusal("invalid", "Write a note that says why. It stays public with the record.")
    if ruling.action == Action.ATTEST and (reasons := list(obstacles(claim))):
        raise Refusal("not_verifiable", f"It cannot be verified. {' '.join(reasons)}")
    if ruling.action == Action.SHOW and submission.status != Submission.Status.SUCCEEDED:
        raise Refusal("not_checked", "Its automated checks have not been run yet.")
    is_pointless = {
        Action.DISPUTE: status is ClaimStatus.WITHDRAWN,
        Action.SETTLE: status is not ClaimStatus.DISPUTED,
        Action.WITHDRAW: status is ClaimStatus.WITHDRAWN,
        Action.SHOW: is_displayed(submission),
        Action.HIDE: not is_displayed(submission),
    }
    if is_pointless.get(Action(ruling.action)):
        shown = "in the gallery" if is_displayed(submission) else "not in the gallery"
        raise Refusal("no_change", f"That would change nothing: it is {status}, and {shown}.")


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
