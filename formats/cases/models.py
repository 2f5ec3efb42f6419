"""Cases, baselines and teams' provider keys."""

from django.db import models
from django.db.models import Q

from competitions import blobs
from competitions.models import Phase, Problem, RunInput, Submission, Team, choices_of
from formats.cases.contracts import case as values


class Case(RunInput):
    """A stored case. It never changes: to fix one, the organizer withdraws it and adds a new case."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="cases")
    split = models.CharField(max_length=16, choices=choices_of(values.Split))
    number = models.PositiveIntegerField(help_text="Within its split. Teams know a hidden case only by this.")

    class Meta:
        db_table = "podium_competitions_case"
        ordering = ["id"]
        indexes = [models.Index(fields=["phase", "is_withdrawn", "split"])]
        constraints = [
            models.UniqueConstraint(fields=["phase", "split", "number"], name="podium_case_number"),
            models.UniqueConstraint(
                fields=["phase", "name"], condition=Q(is_withdrawn=False), name="podium_case_name"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.label} {self.name}"

    @property
    def label(self) -> str:
        return f"{self.split[0].upper()}{self.number}"

    def as_value(self) -> values.Case:
        return values.Case.unpacked(self.name, values.Split(self.split), blobs.read(self.digest))


def cases_in_force(phase: Phase) -> models.QuerySet[Case]:
    return phase.cases.filter(is_withdrawn=False)


def case_counts(phase: Phase) -> dict[str, int]:
    """Return the number of cases in each split that has any."""
    return dict(cases_in_force(phase).order_by().values_list("split").annotate(models.Count("pk")))


class Baseline(models.Model):
    """An organizer's entry. It is played like any other, has no rank on the board, and never changes."""

    class Weights(models.TextChoices):
        OPEN = "open", "An open model"
        CLOSED = "closed", "A closed model"
        NONE = "none", "No model"

    submission = models.OneToOneField(Submission, models.PROTECT, related_name="baseline")
    weights = models.CharField("runs on", max_length=16, choices=Weights)
    model = models.CharField(max_length=200, blank=True, help_text="The broker sends every call to it.")
    parameters = models.JSONField(default=dict, blank=True)

    class Meta:
        db_table = "podium_competitions_baseline"

    def __str__(self) -> str:
        return self.submission.team.name

    def model_settings(self) -> dict[str, object]:
        return {**self.parameters, "model": self.model} if self.model else {}

    def summary(self) -> str:
        """Return the baseline's label, model and parameters on one line."""
        model = f"{self.model} ({self.weights})" if self.model else "no model"
        parameters = (f"{name} {value}" for name, value in self.parameters.items())
        return ", ".join(filter(None, (self.submission.label, model, *parameters)))


class ProviderKey(models.Model):
    """A team's own key for the model provider."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    ciphertext = models.TextField(help_text="A Fernet token, which begins with its version.")

    class Meta:
        db_table = "podium_competitions_providerkey"

    def __str__(self) -> str:
        return f"Provider key of {self.team}"
