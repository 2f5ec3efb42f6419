"""The steps that `podium rehearse` and the demo take for a lab."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from django.contrib.auth.models import User

from competitions.models import Competition
from formats.lab.gallery_export import export
from formats.lab.services import briefs, verification
from podium.client import Client
from podium.server.rehearsal import RehearsalFailed
from scoring.ledger import Action, ClaimStatus

MAINTAINER = "example-maintainer"
NOTE = "An example ruling, made by a script."
ACTIONS = {ClaimStatus.VERIFIED: [Action.ATTEST], ClaimStatus.DISPUTED: [Action.DISPUTE]}


def visit_gallery(visitor: Client, competition: Competition, say: Callable[[str], None]) -> None:
    for page in ("gallery/", "briefs/", "review/"):
        visitor.get(f"{competition.get_absolute_url()}{page}")
    claims = visitor.read("records/?displayed=true")
    for url in filter(None, (each["url"] for claim in claims["results"] for each in claim["exhibits"])):
        visitor.get(url)
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        export(competition, Path(folder))
        if (pages := len(list(Path(folder).glob("record-*.html")))) != claims["count"]:
            raise RehearsalFailed(f"The gallery has {claims['count']} claims, but its export has {pages}.")
    say(f"The gallery and its export have {pages} claims")


def review_example(competition: Competition, example: Path, number: int, entrant: Client) -> ClaimStatus:
    """Give an example's claim the status that the challenge names, and show it in the gallery."""
    status = briefs.challenge_of(competition).example_statuses.get(example.name, ClaimStatus.UNVERIFIED)
    # The account has no password.
    user = User.objects.filter(username=MAINTAINER).first() or User.objects.create_user(MAINTAINER)
    competition.maintainers.get_or_create(user=user)
    submission = competition.submissions.get(number=number)
    actions = [*ACTIONS.get(status, ()), Action.SHOW]
    verification.review(submission, actions, user_id=user.pk, digest=submission.digest, note=NOTE)
    if status is ClaimStatus.WITHDRAWN:
        entrant.withdraw(number, NOTE)
    return status
