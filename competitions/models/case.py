"""The cases that agents are run on."""

from django.db import models
from django.db.models import Q

from challenges.cases import case as values
from competitions import blobs
from competitions.models.choices import choices_of
from competitions.models.competition import Phase, Problem


class Case(models.Model):
    """It never changes. A mended one is a new case, and the old one is withdrawn."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="cases", db_index=False)
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="cases")
    split = models.CharField(max_length=16, choices=choices_of(values.Split))
    number = models.PositiveIntegerField(
        help_text="In its split. It is all that teams know of a hidden case."
    )
    name = models.CharField(max_length=80)
    digest = models.CharField("SHA-256", max_length=64)
    is_withdrawn = models.BooleanField("withdrawn", default=False, help_text="Its results no longer count.")

    class Meta:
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
