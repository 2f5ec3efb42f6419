"""The rulings that a demo and a rehearsal make on the example records."""

from pathlib import Path

from django.contrib.auth.models import User

from competitions.models import Competition
from competitions.services import rulings
from podium.client import Client
from scoring.ledger import Action, ClaimStatus

MAINTAINER = "example-maintainer"
NOTE = "An example ruling, made by a script."
ACTIONS = {ClaimStatus.VERIFIED: [Action.ATTEST], ClaimStatus.DISPUTED: [Action.DISPUTE]}


def review_example(
    competition: Competition, example: Path, number: int, entrant: Client
) -> ClaimStatus | None:
    """Give its record the status that the challenge names, if it takes claims, and show it."""
    if (challenge := competition.format.claim_challenge) is None:
        return None
    status = challenge.example_statuses.get(example.name, ClaimStatus.UNVERIFIED)
    user = User.objects.filter(username=MAINTAINER).first() or User.objects.create_user(
        MAINTAINER
    )  # no password
    competition.maintainers.get_or_create(user=user)
    submission = competition.submissions.get(number=number)
    actions = [*ACTIONS.get(status, ()), Action.SHOW]
    rulings.review(submission, actions, user_id=user.pk, digest=submission.digest, note=NOTE)
    if status is ClaimStatus.WITHDRAWN:
        entrant.withdraw(number, NOTE)
    return status
