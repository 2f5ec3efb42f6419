"""Finds an entry that two teams have handed in, although neither could read the other's."""

from challenges.contracts.submission_kind import Entry
from competitions import blobs, disclosure
from competitions.models import Phase, Team
from competitions.submissions import starter_kit

MAX_COMPARED = 50


def original(team: Team, phase: Phase, entry: Entry) -> int | None:
    """Return the number of a rival's submission with the same file, unless the team could have the file."""
    same = phase.competition.submissions.filter(digest=blobs.digest_of(entry.content), is_upload=True)
    earlier = list(same.select_related("phase").order_by("number")[:MAX_COMPARED])
    if not earlier or same.filter(team=team).exists() or starter_kit.offers(phase, entry):
        return None
    is_public = any(disclosure.may_read_source(disclosure.VISITOR, each) for each in earlier)
    return None if is_public else earlier[0].number
