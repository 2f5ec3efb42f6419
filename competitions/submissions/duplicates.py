"""Finds an entry that two teams have handed in, although neither could read the other's."""

from django.db.models import QuerySet

from challenges.contracts.submission_kind import Entry
from competitions import blobs, disclosure
from competitions.compiled_queries import compiled
from competitions.models import Phase, Submission, Team
from competitions.submissions import starter_kit

MAX_COMPARED = 50


def original(team: Team, phase: Phase, entry: Entry) -> int | None:
    """Return the number of a rival's submission with the same file, unless the team could have the file."""
    earlier = _with_digest(phase.competition_id, digest := blobs.digest_of(entry.content))
    if (
        not earlier
        or team.submissions.filter(digest=digest, is_upload=True).exists()
        or starter_kit.offers(phase, entry)
    ):
        return None
    is_public = any(disclosure.may_read_source(disclosure.VISITOR, each) for each in earlier)
    return None if is_public else earlier[0].number


@compiled
def _with_digest(competition: int, digest: str) -> QuerySet[Submission]:
    same = Submission.objects.filter(competition=competition, digest=digest, is_upload=True)
    return same.select_related("phase").order_by("number")[:MAX_COMPARED]
