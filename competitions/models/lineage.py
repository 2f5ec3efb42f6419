"""Lineage: which submission was built on which."""

from django.db import models

from competitions.models.submission import Submission


class ParentLink(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="parent_links", db_index=False)
    parent = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    share = models.FloatField(
        null=True, help_text="The share of its text that the parent has too. Empty if the link was declared."
    )

    class Meta:
        db_table = "podium_competitions_descent"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["submission", "parent"], name="podium_descent")]

    def __str__(self) -> str:
        return f"{self.submission}, from {self.parent.number}"


class SourceFingerprint(models.Model):
    """A sample of an entry's text, which later entries are compared with."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="+")
    hashes = models.BinaryField(help_text="From `similarity.fingerprint`. The first byte is the version.")

    class Meta:
        db_table = "podium_competitions_sketch"

    def __str__(self) -> str:
        return f"Fingerprint of {self.submission}"
