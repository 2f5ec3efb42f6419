"""Identifies the viewer, and the audiences that they belong to."""

from dataclasses import dataclass
from typing import Self

from django.db.models import Q, QuerySet
from django.utils import timezone

from challenges.contracts.requests import Audience
from competitions.models import Competition, Message, Submission, Team


@dataclass(frozen=True)
class Viewer:
    """A visitor's roles in one competition."""

    team: Team | None = None
    is_organizer: bool = False
    is_maintainer: bool = False
    is_viewing_as_team: bool = False  # an organizer is viewing the site as the team, read-only

    @classmethod
    def with_token_of(cls, team: Team | None, competition: Competition) -> Self:
        """Return the viewer for a team's token. A team from another competition is only a visitor."""
        return cls(team=team if team and team.competition_id == competition.pk else None)

    def may_visit(self, competition: Competition) -> bool:
        if self.is_organizer or self.is_viewing_as_team:
            return True
        is_admitted = not competition.is_private or self.team or self.is_maintainer
        return bool(is_admitted) and not competition.is_draft

    def is_in(self, audience: Audience, submission: Submission) -> bool:
        """Return whether the viewer is in this audience. Nothing is public until the submission is scored."""
        if audience is Audience.NOBODY:
            return False
        if self.is_organizer:
            return True
        if audience is Audience.PUBLIC and submission.is_published:
            return True
        is_owner = self.team is not None and self.team.pk == submission.team_id
        return is_owner and audience is not Audience.ORGANIZER


VISITOR = Viewer()


def has_started(competition: Competition) -> bool:
    """Return whether the first phase has started. Until then, only organizers see problems and datasets."""
    return not competition.is_draft and competition.phases.all()[0].starts_at <= timezone.now()


def messages(viewer: Viewer, competition: Competition) -> QuerySet[Message]:
    """Return the messages that the viewer may read, newest first. Show a message's team only to that team."""
    current = competition.messages.filter(is_withdrawn=False)
    return current.filter(Q(is_public=True) | Q(team=viewer.team) if viewer.team else Q(is_public=True))
