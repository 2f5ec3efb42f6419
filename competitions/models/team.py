"""Who competes."""

from django.db import models
from django.db.models.functions import Lower

from competitions.models.competition import Competition


class Team(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=80)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                "competition",
                Lower("name"),
                name="podium_team_name",
                violation_error_message="This competition already has a team of that name.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Token(models.Model):
    """Only the SHA-256 is kept. A token is 256 random bits, so a slow hash would add nothing."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Token of {self.team}"
