"""The work to be done, and what it left behind."""

from django.db import models
from django.db.models import Q

from challenges.requests import Audience
from competitions.models.choices import choices_of
from competitions.models.competition import Phase, Problem
from competitions.models.submission import Submission
from competitions.schedules.contract import Purpose
from scoring.values import Status


class Run(models.Model):
    """Plays seats on one problem. These rows are the queue: a broker message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        BROKEN = "broken"  # by the challenge or the platform; it waits for the organizer
        HELD = "held"  # a review that got no verdict, which the organizer gives instead

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="runs")
    problem = models.ForeignKey(Problem, models.PROTECT, related_name="runs")
    key = models.CharField(max_length=200)
    purpose = models.CharField(max_length=16, choices=choices_of(Purpose))
    seeds = models.JSONField(default=list)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="If queued, when it may start. If running, when its lease ends.")
    lease = models.UUIDField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    trouble = models.TextField(blank=True, help_text="Why the last attempt was lost. For organizers only.")

    status = models.CharField(max_length=16, choices=choices_of(Status), blank=True)
    verdict = models.TextField(blank=True)
    detail = models.TextField(blank=True, help_text="Text that the entry could choose.")
    seconds = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [
            models.UniqueConstraint(fields=["phase", "key"], name="podium_run_key"),
            models.CheckConstraint(
                condition=Q(state="running", lease__isnull=False) | ~Q(state="running") & Q(lease=None),
                name="podium_run_leased_while_running",
            ),
        ]

    def __str__(self) -> str:
        return self.key


class HeldReview(Run):
    """Gives the held runs a page, and a permission, of their own in the admin."""

    class Meta:
        proxy = True
        default_permissions = ("change",)


class Seat(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="seats")
    index = models.PositiveSmallIntegerField()
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="seats")
    metrics = models.JSONField(default=dict)
    score = models.JSONField(null=True, blank=True, help_text="The first of the metrics.")
    log = models.TextField(blank=True)
    cpu_seconds = models.FloatField(null=True, blank=True)
    peak_memory_mb = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["run_id", "index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="podium_seat_index")]

    def __str__(self) -> str:
        return f"Seat {self.index} of {self.run}"


class Artifact(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts")
    name = models.CharField(max_length=200)
    audience = models.CharField(max_length=16, choices=choices_of(Audience))
    digest = models.CharField("SHA-256", max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
