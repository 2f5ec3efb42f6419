"""Which entry stands for a team in a final."""

from django.db import models

from competitions.models.competition import Phase
from competitions.models.submission import Submission
from competitions.models.team import Team


class Finalist(models.Model):
    phase = models.ForeignKey(Phase, models.PROTECT, related_name="finalists")
    team = models.ForeignKey(Team, models.PROTECT, related_name="+")
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    is_picked = models.BooleanField(
        help_text="By the team. Otherwise it was its best when the final started."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["phase", "team"], name="podium_finalist_team")]

    def __str__(self) -> str:
        return f"{self.submission} for {self.team}"
