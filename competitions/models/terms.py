"""The terms that members accept, and the questions that they answer when they join a team."""

from django.conf import settings
from django.db import models

from competitions.models.competition import Competition
from competitions.models.team import Team


class TermsVersion(models.Model):
    """A text of the competition's terms. It never changes, so an acceptance shows what was accepted."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="terms_versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    valid_since = models.PositiveIntegerField(help_text="The oldest version whose acceptances still count.")
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["competition", "number"], name="podium_terms_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Acceptance(models.Model):
    version = models.ForeignKey(TermsVersion, models.CASCADE, related_name="acceptances")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="acceptances")
    team = models.ForeignKey(
        Team,
        models.CASCADE,
        null=True,
        related_name="acceptances",
        help_text="If its token's holder accepted.",
    )
    accepted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["version", "user"], name="podium_acceptance_user"),
            models.UniqueConstraint(fields=["version", "team"], name="podium_acceptance_team"),
        ]

    def __str__(self) -> str:
        return f"{self.version}, accepted by {self.user or self.team}"


class Question(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="questions")
    text = models.CharField(max_length=200, help_text="Each member answers it. Only organizers see answers.")
    choices = models.TextField(blank=True, help_text="One per line. Leave empty for a typed answer.")
    is_required = models.BooleanField("required", default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "text"], name="podium_question_text")]

    def __str__(self) -> str:
        return self.text

    @property
    def options(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, self.choices.splitlines()))))
