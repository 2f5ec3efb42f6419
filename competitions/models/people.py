"""An account's roles in a competition."""

from django.conf import settings
from django.db import models

from competitions.models.competition import Competition
from competitions.models.team import Team


class Role(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="%(class)ss")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="as_%(class)s")

    class Meta:
        abstract = True
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="podium_%(class)s_user")]

    def __str__(self) -> str:
        return self.user.get_username()


class Organizer(Role):
    """May see and change everything in the competition. A superuser organizes every competition."""


class Maintainer(Role):
    """May rule on claims, and review playbooks. Being an organizer, or a superuser, is not enough."""

    teams = models.ManyToManyField(
        Team,
        blank=True,
        related_name="+",
        help_text="Teams that they work with but have not joined. They cannot rule on their teams' claims.",
    )


class Member(Role):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    is_founder = models.BooleanField(
        "registered the team", default=False, help_text="Only an organizer can remove this member."
    )
    address = models.EmailField(blank=True, editable=False, help_text="As it was on joining.")
    answers = models.JSONField(default=dict, editable=False, help_text="By the text of the question.")


class FormerMember(Role):
    """A member removed from a team that had entered. This row stops them from joining another team."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="former_members")
