"""Decides which parent links a viewer may see: only those between entries whose source they may read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from challenges.contracts.requests import Audience
from competitions.disclosure.submissions_and_teams import submissions
from competitions.disclosure.viewer import Viewer
from competitions.models import Competition, ParentLink, Submission


@dataclass(frozen=True, kw_only=True)
class Relative:
    """The submission at the other end of a parent link."""

    number: int
    team: str
    team_id: int
    share: float | None  # as in `ParentLink.share`


def readable(viewer: Viewer, competition: Competition) -> QuerySet[Submission]:
    """Return the submissions, except claims, for which `may_read_source` is true."""
    visible = submissions(viewer, competition).filter(is_sealed=False, subject="")
    if viewer.is_organizer:
        return visible.exclude(phase__source_audience=Audience.NOBODY)
    is_public = Q(phase__source_audience=Audience.PUBLIC)  # `visible` has no rival's unpublished entry
    is_own = Q(phase__source_audience=Audience.OWNER, team=viewer.team.pk if viewer.team else 0)
    return visible.filter(is_public | is_own)


def parent_links(viewer: Viewer, competition: Competition) -> QuerySet[ParentLink]:
    """Return the links between readable submissions. Filter it, because each is checked on its own."""
    known = readable(viewer, competition)
    return ParentLink.objects.filter(
        *(Exists(known.filter(pk=OuterRef(end))) for end in ("submission", "parent"))
    )


def parents(viewer: Viewer, competition: Competition, numbers: Collection[int]) -> dict[int, list[Relative]]:
    """Return the parents of each of these submissions, by submission number."""
    found = defaultdict(list)
    keys = list(competition.submissions.filter(number__in=numbers).values_list("pk", flat=True))
    links = parent_links(viewer, competition).filter(submission__in=keys)
    for link in links.select_related("submission", "parent__team"):
        found[link.submission.number].append(_relative(link.parent, link))
    return {number: found[number] for number in numbers}


def children(viewer: Viewer, submission: Submission, limit: int) -> list[Relative]:
    """Return the first `limit` submissions that were built on this one."""
    links = parent_links(viewer, submission.competition).filter(parent=submission)
    return [_relative(link.submission, link) for link in links.select_related("submission__team")[:limit]]


def _relative(other: Submission, link: ParentLink) -> Relative:
    return Relative(number=other.number, team=other.team.name, team_id=other.team_id, share=link.share)
