"""The rules for ruling on a claim. `rulings.append` calls `check`, so no route can bypass them."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from competitions.judging.rulings import append, claim_status, set_aside
from competitions.models import Maintainer, Ruling, Submission, Team
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from formats.lab.models import Claim
from formats.lab.services.briefs import challenge_of
from scoring.ledger import CHECKS_FAILED, Action, ClaimStatus

CHECK_FAILED = "An automated check has failed."


def is_displayed(submission: Submission) -> bool:
    actions = [each.action for each in submission.rulings.all() if each.action in (Action.SHOW, Action.HIDE)]
    return actions[-1:] == [Action.SHOW]


def has_failed_a_check(submission: Submission) -> bool:
    played = submission.seats.filter(run__purpose=Purpose.SCORE, run__batch=None)
    return any(metrics.get(CHECKS_FAILED) for metrics in played.values_list("metrics", flat=True))


def obstacles(claim: Claim) -> Iterator[str]:
    """Yield the reasons why the claim cannot be verified now."""
    submission = claim.submission
    if (status := claim_status(submission)) is not ClaimStatus.UNVERIFIED:
        yield f"It is {status}{' already' * (status is ClaimStatus.VERIFIED)}."
    if reason := set_aside(submission):
        yield reason
    yield from claim.as_value(challenge_of(submission.competition)).obstacles
    if submission.status == Submission.Status.ERROR:
        yield "Its automated checks could not be run. Tell the organizer."
    elif submission.status != Submission.Status.SUCCEEDED:
        yield "Its automated checks have not been run yet."
    elif has_failed_a_check(submission):
        yield CHECK_FAILED


def ruling_refusal(submission: Submission, user_id: int | None) -> Refusal | None:
    listed = Maintainer.objects.filter(competition=submission.competition_id, user__is_active=True)
    if (maintainer := listed.filter(user=user_id or 0).first()) is None:
        return Refusal("not_maintainer", "Only a listed maintainer of this competition may rule on a claim.")
    accounts = submission.team.members, submission.team.former_members
    is_member = any(each.filter(user=maintainer.user_id).exists() for each in accounts)
    if is_member or maintainer.teams.filter(pk=submission.team_id).exists():
        return Refusal("is_entrant", "A maintainer cannot rule on a claim of their own team.")
    return None


def check(ruling: Ruling) -> None:
    """Raise Refusal if a ruling on a claim is not allowed. Call it under the competition's lock."""
    if (claim := Claim.objects.filter(pk=ruling.submission_id or 0).first()) is None:
        raise Refusal("invalid", "That ruling is about a claim, and must name one.")
    submission, status = claim.submission, claim_status(claim.submission)
    if ruling.action == Action.WITHDRAW:
        if ruling.author_id:
            raise Refusal("not_entrant", "Only its entrant can withdraw a claim. Maintainers can dispute it.")
    elif refusal := ruling_refusal(submission, ruling.author_id):
        raise refusal
    if ruling.digest != submission.digest:
        raise Refusal("other_digest", "The digest that was reviewed is not this claim's. Open it again.")
    if ruling.action in (Action.DISPUTE, Action.SETTLE) and not ruling.reason.strip():
        raise Refusal("invalid", "Write a note that says why. It stays public with the claim.")
    if ruling.action == Action.ATTEST and (reasons := list(obstacles(claim))):
        raise Refusal("not_verifiable", f"It cannot be verified. {' '.join(reasons)}")
    if ruling.action == Action.SHOW and submission.status != Submission.Status.SUCCEEDED:
        raise Refusal("not_checked", "Its automated checks have not been run yet.")
    changes_nothing = {
        Action.DISPUTE: status is ClaimStatus.WITHDRAWN,
        Action.SETTLE: status is not ClaimStatus.DISPUTED,
        Action.WITHDRAW: status is ClaimStatus.WITHDRAWN,
        Action.SHOW: is_displayed(submission),
        Action.HIDE: not is_displayed(submission),
    }
    if changes_nothing.get(Action(ruling.action)):
        shown = "in the gallery" if is_displayed(submission) else "not in the gallery"
        raise Refusal("no_change", f"That would change nothing: it is {status}, and {shown}.")


@transaction.atomic
def review(
    submission: Submission, actions: Iterable[Action], *, user_id: int, digest: str, note: str = ""
) -> None:
    """Append all of a maintainer's rulings or none. The note goes with the first. Raises Refusal."""
    for action in actions:
        append(Ruling(action=action, submission=submission, author_id=user_id, digest=digest, reason=note))
        note = ""


def withdraw(submission: Submission, team: Team | None, reason: str = "") -> None:
    """Withdraw a claim. Raises Refusal if the team is not its entrant."""
    if team != submission.team:
        raise Refusal("not_entrant", "Only its entrant can withdraw a claim.")
    append(Ruling(action=Action.WITHDRAW, submission=submission, digest=submission.digest, reason=reason))
