"""What may be seen of which entry built on which. It shows only between entries whose source may be read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from challenges.contracts.requests import Audience
from competitions.disclosure.submissions_and_teams import submissions
from competitions.disclosure.viewer import Viewer
from competitions.models import Competition, ParentLink, Submission


@dataclass(frozen=True, kw_only=True)
class Relative:
    """The other end of a link."""

    number: int
    team: str
    team_id: int
    share: float | None  # of the later entry's text, that the earlier has too; None if it was declared


def readable(viewer: Viewer, competition: Competition) -> QuerySet[Submission]:
    """The submissions, but for claims, of which `may_read_source` is true."""
    visible = submissions(viewer, competition).filter(is_sealed=False, subject="")
    if viewer.is_organizer:
        return visible.exclude(phase__source_audience=Audience.NOBODY)
    is_open = Q(phase__source_audience=Audience.PUBLIC)  # of others' entries, only published ones are visible
    is_own = Q(phase__source_audience=Audience.OWNER, team=viewer.team.pk if viewer.team else 0)
    return visible.filter(is_open | is_own)


def parent_links(viewer: Viewer, competition: Competition) -> QuerySet[ParentLink]:
    keys = readable(viewer, competition).values("pk")
    return ParentLink.objects.filter(submission__in=keys, parent__in=keys)


def parents(viewer: Viewer, competition: Competition, numbers: Collection[int]) -> dict[int, list[Relative]]:
    """By the number of each of these submissions, what it built on."""
    found = defaultdict(list)
    listed = parent_links(viewer, competition).filter(submission__number__in=numbers)
    for each in listed.select_related("submission", "parent__team"):
        found[each.submission.number].append(_relative(each.parent, each))
    return {number: found[number] for number in numbers}


def heirs(viewer: Viewer, submission: Submission, most: int) -> list[Relative]:
    """The first entries that built on it."""
    listed = parent_links(viewer, submission.competition).filter(parent=submission)
    return [_relative(each.submission, each) for each in listed.select_related("submission__team")[:most]]


def _relative(other: Submission, link: ParentLink) -> Relative:
    return Relative(number=other.number, team=other.team.name, team_id=other.team_id, share=link.share)
