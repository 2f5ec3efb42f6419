"""Who did what to a competition."""

from django.db import models

from competitions.models.competition import Competition


class AuditEntry(models.Model):
    """No page edits or deletes one."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="audit")
    at = models.DateTimeField(auto_now_add=True)
    who = models.CharField(max_length=200, help_text="As they were called then.")
    what = models.TextField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.who}: {self.what}"
