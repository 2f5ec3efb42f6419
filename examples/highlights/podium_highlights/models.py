from django.db import models
from django.utils import timezone

from competitions.models import Submission


class Highlight(models.Model):
    """A submission that set a record. It is shown for a day, or for good if an organizer pins it."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    is_pinned = models.BooleanField("pinned", default=False)

    def __str__(self) -> str:
        return f"{self.submission.team} set a record with submission {self.submission.number}"
