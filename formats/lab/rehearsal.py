"""The part of a rehearsal that is about claims."""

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


def visit_gallery(visitor: Client, competition: Competition, say: Callable[[str], None]) -> None:
    for page in ("gallery/", "briefs/", "review/"):
        visitor.get(f"{competition.get_absolute_url()}{page}")
    records = visitor.read("records/?displayed=true")
    for url in filter(None, (each["url"] for record in records["results"] for each in record["exhibits"])):
        visitor.get(url)
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        export(competition, Path(folder))
        if (pages := len(list(Path(folder).glob("record-*.html")))) != records["count"]:
            raise RehearsalFailed(f"The gallery has {records['count']} records, but its export has {pages}.")
    say(f"The gallery and its export have {pages} records")


MAINTAINER = "example-maintainer"


NOTE = "An example ruling, made by a script."


ACTIONS = {ClaimStatus.VERIFIED: [Action.ATTEST], ClaimStatus.DISPUTED: [Action.DISPUTE]}


def review_example(competition: Competition, example: Path, number: int, entrant: Client) -> ClaimStatus:
    """Give its record the status that the challenge names, and show it."""
    status = briefs.challenge_of(competition).example_statuses.get(example.name, ClaimStatus.UNVERIFIED)
    user = User.objects.filter(username=MAINTAINER).first() or User.objects.create_user(
        MAINTAINER
    )  # no password
    competition.maintainers.get_or_create(user=user)
    submission = competition.submissions.get(number=number)
    actions = [*ACTIONS.get(status, ()), Action.SHOW]
    verification.review(submission, actions, user_id=user.pk, digest=submission.digest, note=NOTE)
    if status is ClaimStatus.WITHDRAWN:
        entrant.withdraw(number, NOTE)
    return status
