"""Which entry built on which."""

from django.db import models

from competitions.models.submission import Submission


class Descent(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="descents", db_index=False)
    parent = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    share = models.FloatField(
        null=True, help_text="Of its text, that the parent has too. Empty if its team declared the descent."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["submission", "parent"], name="podium_descent")]

    def __str__(self) -> str:
        return f"{self.submission}, from {self.parent.number}"


class Sketch(models.Model):
    """What later entries are compared with."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="+")
    hashes = models.BinaryField(help_text="From `competitions.likeness`. The first byte is the version.")

    def __str__(self) -> str:
        return f"Sketch of {self.submission}"
