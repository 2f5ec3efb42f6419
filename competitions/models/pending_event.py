"""The outbox of `competitions.events`."""

from django.db import models
from django.utils import timezone


class PendingEvent(models.Model):
    """An event that an extension has not handled yet."""

    extension = models.CharField(max_length=64)
    name = models.CharField(max_length=64)
    fields = models.JSONField()
    tries = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.name} {self.fields}"
