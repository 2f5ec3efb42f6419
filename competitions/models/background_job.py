"""Slow work that an organizer has asked for, such as a large download. `competitions.jobs` runs it."""

import zlib

from django.db import models

from competitions.models.competition import Competition


class BackgroundJob(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="jobs")
    title = models.CharField(max_length=255, help_text="For a download, its file's name.")
    function = models.CharField(max_length=255)
    arguments = models.JSONField()
    key = models.CharField(max_length=64, help_text="Jobs with the same key would give the same output.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="When it may start, when its lease ends, or when to delete it.")
    tries = models.PositiveSmallIntegerField(default=0)
    percent = models.PositiveSmallIntegerField(default=0)
    trouble = models.TextField(blank=True)
    compressed_output = models.BinaryField(default=b"")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def output(self) -> bytes:
        return zlib.decompress(self.compressed_output)
