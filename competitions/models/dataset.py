"""A problem's datasets."""

from django.db import models
from django.urls import reverse

from challenges.resources.provision import DatasetAudience
from competitions.models.choices import choices_of
from competitions.models.competition import Problem


class Dataset(models.Model):
    """A read-only folder. `challenges.resources.datasets` describes how its files are stored."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="datasets")
    name = models.SlugField(db_index=False)
    audience = models.CharField(max_length=16, choices=choices_of(DatasetAudience))
    digest = models.CharField("SHA-256", max_length=64)
    size = models.PositiveBigIntegerField()
    files = models.PositiveIntegerField()

    class Meta:
        ordering = ["problem_id", "name"]
        constraints = [models.UniqueConstraint(fields=["problem", "name"], name="podium_dataset_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def download_path(self) -> str:
        return reverse(
            "podium-api:dataset", args=[self.problem.competition.slug, self.problem.slug, self.name]
        )
