"""The organizer's own entries."""

from django.db import models

from competitions.models.submission import Submission


class Baseline(models.Model):
    """An entry that is played like any other, and stands on the board without a rank. It never changes."""

    class Weights(models.TextChoices):
        OPEN = "open", "An open model"
        CLOSED = "closed", "A closed model"
        NONE = "none", "No model"

    submission = models.OneToOneField(Submission, models.PROTECT, related_name="baseline")
    weights = models.CharField("runs on", max_length=16, choices=Weights)
    model = models.CharField(max_length=200, blank=True, help_text="The broker sends every call to it.")
    parameters = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return self.submission.team.name

    def model_settings(self) -> dict[str, object]:
        return {**self.parameters, "model": self.model} if self.model else {}

    def summary(self) -> str:
        """All that is frozen of it, on one line."""
        model = f"{self.model} ({self.weights})" if self.model else "no model"
        parameters = (f"{name} {value}" for name, value in self.parameters.items())
        return ", ".join(filter(None, (self.submission.label, model, *parameters)))
