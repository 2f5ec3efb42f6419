"""Who is looking, and which audiences that puts them in."""

from dataclasses import dataclass
from typing import Self

from django.db.models import Q, QuerySet

from challenges.contracts.requests import Audience
from competitions.models import Competition, Message, Submission, Team


@dataclass(frozen=True)
class Viewer:
    """Of one competition."""

    team: Team | None = None
    is_organizer: bool = False
    is_maintainer: bool = False
    is_borrowed: bool = False  # an organizer sees what the team would, and can do nothing

    @classmethod
    def with_token_of(cls, team: Team | None, competition: Competition) -> Self:
        """Another competition's team is a visitor."""
        return cls(team=team if team and team.competition_id == competition.pk else None)

    def may_visit(self, competition: Competition) -> bool:
        if self.is_organizer or self.is_borrowed:
            return True
        return not competition.is_draft and bool(
            not competition.is_private or self.team or self.is_maintainer
        )

    def is_in(self, audience: Audience, submission: Submission) -> bool:
        """Whether the viewer may see something of the submission. It is public only once it is scored."""
        if audience is Audience.NOBODY:
            return False
        if self.is_organizer:
            return True
        if audience is Audience.PUBLIC and submission.is_published:
            return True
        return (
            audience is not Audience.ORGANIZER
            and self.team is not None
            and self.team.pk == submission.team_id
        )


VISITOR = Viewer()


def messages(viewer: Viewer, competition: Competition) -> QuerySet[Message]:
    """Newest first. Show a message's team only to that team."""
    standing = competition.messages.filter(is_withdrawn=False)
    return standing.filter(Q(is_public=True) | Q(team=viewer.team) if viewer.team else Q(is_public=True))
