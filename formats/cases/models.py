"""Cases, baselines and teams' provider keys."""

from django.db import models
from django.db.models import Q

from competitions import blobs
from competitions.models import Phase, Problem, RunInput, Submission, Team, choices_of
from formats.cases.contracts import case as values


class Case(RunInput):
    """It never changes. A mended one is a new case, and the old one is withdrawn."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="cases")
    split = models.CharField(max_length=16, choices=choices_of(values.Split))
    number = models.PositiveIntegerField(
        help_text="In its split. It is all that teams know of a hidden case."
    )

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
    """By split, for those that have any."""
    return dict(cases_in_force(phase).order_by().values_list("split").annotate(models.Count("pk")))


def case_keys(phase: Phase) -> dict[values.Split, list[int]]:
    """The primary keys of each split's cases."""
    keys: dict[values.Split, list[int]] = {split: [] for split in values.Split}
    for key, split in cases_in_force(phase).values_list("pk", "split"):
        keys[values.Split(split)].append(key)
    return keys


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

    class Meta:
        db_table = "podium_competitions_baseline"

    def __str__(self) -> str:
        return self.submission.team.name

    def model_settings(self) -> dict[str, object]:
        return {**self.parameters, "model": self.model} if self.model else {}

    def summary(self) -> str:
        """All that is frozen of it, on one line."""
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
