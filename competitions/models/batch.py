"""A batch is a set of runs that an organizer asks for. They count only if a ruling applies them."""

from typing import Any

from django.db import models
from django.urls import reverse

from competitions.models.phase import Phase


class Batch(models.Model):
    class Kind(models.TextChoices):
        REFERENCES = "references", "Check of the reference entries"
        REJUDGE = "rejudge"
        FRESH_SEEDS = "fresh_seeds", "Fresh-seed check"

    class State(models.TextChoices):
        OPEN = "open"
        APPLIED = "applied"  # a fresh-seed check is then public
        DISCARDED = "discarded"

    OPEN_REJUDGE = models.Q(kind=Kind.REJUDGE, state=State.OPEN)
    PUBLISHED_CHECK = models.Q(kind=Kind.FRESH_SEEDS, state=State.APPLIED)

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=16, choices=Kind)
    number = models.PositiveIntegerField(help_text="Among its competition's batches of its kind.")
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    reason = models.CharField(max_length=500, blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    changes = models.JSONField(null=True, help_text="What a rejudge changed when it was applied.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def save(self, **options: Any) -> None:
        """Give a new batch its number, and save it. Call this under the competition's lock."""
        same = Batch.objects.filter(phase__competition=self.phase.competition_id, kind=self.kind)
        self.number = self.number or same.count() + 1
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("admin:competition-batch", args=[self.phase.competition.slug, self.pk])

    def key_for(self, key: str) -> str:
        """Return the key of the batch's run that repeats the run with this key."""
        return f"batch/{self.pk}/{key}"
