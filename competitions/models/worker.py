"""The workers' heartbeats."""

from django.db import models


class Worker(models.Model):
    """A worker's report about itself. Leases, not these rows, decide who holds a run."""

    name = models.CharField(max_length=255, primary_key=True)
    sandbox = models.CharField(max_length=64)
    slots = models.PositiveIntegerField(default=0, help_text="The runs that it takes at once.")
    challenges = models.JSONField(default=dict, help_text="The version of each installed challenge.")
    abilities = models.JSONField(default=list, help_text="What it can run, such as languages.")
    trouble = models.TextField(blank=True, help_text="Why it takes no work.")
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
