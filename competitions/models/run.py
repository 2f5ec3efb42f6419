"""The work to be done, and what it left behind."""

import secrets
from typing import Any

from django.db import models
from django.db.models import Q

from challenges.requests import Audience, Grade
from challenges.submission import Entry
from competitions.models.attempt import Attempt
from competitions.models.batch import Batch
from competitions.models.case import Case
from competitions.models.choices import choices_of
from competitions.models.competition import Phase, Problem
from competitions.models.round import Round
from competitions.models.submission import Submission
from competitions.schedules.contract import RETRIES, Priority, Purpose
from scoring.values import Status


def protect_all_but_checks(collector: Any, field: Any, runs: Any, using: str) -> None:
    """That the reference entries were tried must not keep a phase, or a competition, from being deleted."""
    rule = models.CASCADE if all(run.purpose == Purpose.CHECK for run in runs) else models.PROTECT
    rule(collector, field, runs, using)


def _only(cause: str) -> Q:
    return Q(**{f"{name}__isnull": name != cause for name in ("submission", "round", "attempt", "batch")})


class Run(models.Model):
    """Plays seats on one problem. These rows are the queue: a broker message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        BROKEN = "broken"  # by the challenge or the platform; it waits for the organizer
        HELD = "held"  # a review that got no verdict, which the organizer gives instead
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)
    PARKED = (State.BROKEN, State.HELD)
    IN_TURN = ("priority", "turn", "due_at", "pk")
    CANCELLING = {"state": State.CANCELLED, "lease": None}

    phase = models.ForeignKey(Phase, protect_all_but_checks, related_name="runs")
    problem = models.ForeignKey(Problem, protect_all_but_checks, related_name="runs")
    submission = models.ForeignKey(
        Submission,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="runs",
        db_index=False,
        help_text="The one whose verdict waits for it. It has the first seat.",
    )
    round = models.ForeignKey(
        Round, models.PROTECT, null=True, blank=True, related_name="runs", db_index=False
    )
    attempt = models.OneToOneField(Attempt, models.PROTECT, null=True, blank=True, related_name="run")
    batch = models.ForeignKey(Batch, protect_all_but_checks, null=True, blank=True, related_name="runs")
    original = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="reruns", help_text="In a batch."
    )
    example = models.CharField(max_length=255, blank=True, help_text="The reference entry that it checks.")
    entered_at = models.DateTimeField(help_text="When its entry came, its round began or its wave closed.")
    match = models.PositiveIntegerField(
        null=True, blank=True, help_text="If it counts and has several seats, its number in the competition."
    )
    key = models.CharField(max_length=200)
    purpose = models.CharField(max_length=16, choices=choices_of(Purpose))
    seeds = models.JSONField(default=list)
    case = models.ForeignKey(Case, protect_all_but_checks, null=True, blank=True, related_name="runs")
    priority = models.PositiveSmallIntegerField(
        default=Priority.PROMPT.value, help_text="The lowest goes first."
    )
    turn = models.PositiveBigIntegerField(default=0, help_text="Within its priority, the lowest goes first.")
    at_once = models.PositiveIntegerField(default=0, help_text="It waits while its team has this many going.")
    retries = models.PositiveSmallIntegerField(default=RETRIES)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="If queued, when it may start. If running, when its lease ends.")
    lease = models.UUIDField(null=True, blank=True)
    worker = models.CharField(max_length=255, blank=True)
    slot_pid = models.PositiveIntegerField(null=True, editable=False, help_text="The process that has it.")
    attempts = models.PositiveIntegerField(default=0)
    trouble = models.TextField(blank=True, help_text="Why the last attempt was lost. For organizers only.")

    status = models.CharField(max_length=16, choices=choices_of(Status), blank=True)
    grade = models.CharField(max_length=16, choices=choices_of(Grade), blank=True)
    verdict = models.TextField(blank=True)
    detail = models.TextField(blank=True, help_text="Text that the entry could choose.")
    seconds = models.FloatField(null=True, blank=True)
    challenge_version = models.CharField(max_length=64, blank=True)
    settings = models.JSONField("challenge settings", null=True, blank=True)
    kind_settings = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["state", "priority", "turn", "due_at", "id"]),
            models.Index(fields=["round", "state"]),
            models.Index(fields=["submission", "state", "purpose"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["phase", "key"], name="podium_run_key"),
            models.UniqueConstraint(fields=["phase", "match"], name="podium_run_match"),
            models.CheckConstraint(
                condition=_only("submission") | _only("round") | _only("attempt") | _only("batch"),
                name="podium_run_has_one_cause",
            ),
            models.CheckConstraint(
                condition=Q(state="running", lease__isnull=False) | ~Q(state="running") & Q(lease=None),
                name="podium_run_leased_while_running",
            ),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def source(self) -> "Run":
        """The run that it repeats, or else itself."""
        return self.original or self

    @property
    def is_outdated(self) -> bool:
        """Whether it was played by another version of its challenge than the one that is installed."""
        now = self.phase.competition.format.challenges[self.problem.slug].version
        return self.challenge_version not in ("", now)

    @property
    def has_hidden_seeds(self) -> bool:
        """A round's seeds are played once, and a trial's are public."""
        return self.purpose in (Purpose.SCORE, Purpose.FINAL) and self.source.round_id is None


class HeldReview(Run):
    """Gives the held runs a page of their own in the admin."""

    class Meta:
        proxy = True
        default_permissions = ("change",)


class Seat(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="seats")
    index = models.PositiveSmallIntegerField()
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="seats")
    metrics = models.JSONField(default=dict)
    score = models.JSONField(null=True, blank=True, help_text="The first of the metrics.")
    strikes = models.PositiveIntegerField(default=0)
    is_out = models.BooleanField(default=False, help_text="It was taken out, and played default moves.")
    verdict = models.TextField(blank=True, help_text="Why it was taken out, or else its first fault.")
    detail = models.TextField(blank=True, help_text="Text that the entry could choose.")
    log = models.TextField(blank=True)
    cpu_seconds = models.FloatField(null=True, blank=True)
    peak_memory_mb = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["run_id", "index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="podium_seat_index")]

    def __str__(self) -> str:
        return f"Seat {self.index} of {self.run}"

    def entry(self) -> Entry:
        """What plays in it: what was uploaded, or what a remote agent said."""
        return (self.run.source.attempt or self.submission).entry()


def _random_key() -> int:
    return secrets.randbits(48)


class Artifact(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts")
    key = models.BigIntegerField(
        default=_random_key, help_text="For addresses. Ids would count rivals' runs."
    )
    name = models.CharField(max_length=200)
    audience = models.CharField(max_length=16, choices=choices_of(Audience))
    digest = models.CharField("SHA-256", max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
