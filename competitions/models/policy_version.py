"""The versions of a competition's policies."""

from django.db import models

from competitions.models.competition import Competition


class PolicyVersion(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="policy_versions")
    number = models.PositiveIntegerField()
    announced_at = models.DateTimeField()
    announcement = models.CharField(max_length=500, blank=True)
    policies = models.JSONField(help_text="Each setting in force, by a dotted name.")
    changes = models.JSONField(default=list, help_text="A list of [name, old value, new value].")

    class Meta:
        db_table = "podium_competitions_edition"
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["competition", "number"], name="podium_edition_number")
        ]

    def __str__(self) -> str:
        return f"Version {self.number} of the policies"
