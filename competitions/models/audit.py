"""The audit log: who did what to a competition."""

from django.db import models

from competitions.models.competition import Competition


class AuditEntry(models.Model):
    """A line of the audit log. No page edits or deletes it."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="audit")
    at = models.DateTimeField(auto_now_add=True)
    who = models.CharField(max_length=200, help_text="Their name at the time.")
    what = models.TextField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.who}: {self.what}"
