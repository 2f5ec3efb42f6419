"""Runs, with their seats and artifacts."""

import secrets
from typing import Any

from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Q

from challenges.contracts.requests import Audience
from challenges.contracts.submission_kind import Entry
from competitions.compiled_queries import compiled
from competitions.models.batch import Batch
from competitions.models.choices import choices_of
from competitions.models.competition import Problem
from competitions.models.phase import Phase
from competitions.models.submission import Submission
from competitions.schedules.contract import RETRIES, Priority, Purpose
from scoring.values import Status

PURPOSES = {
    "screen": "screening",
    "score": "scoring",
    "review": "review by a model",
    "check": "reference run",
}


def protect_all_but_checks(collector: Any, field: Any, runs: Any, using: str) -> None:
    """Act as PROTECT, but cascade if all runs are reference checks, which must not block a deletion."""
    rule = models.CASCADE if all(run.purpose == Purpose.CHECK for run in runs) else models.PROTECT
    rule(collector, field, runs, using)


def _only(cause: str) -> Q:
    return Q(**{f"{name}__isnull": name != cause for name in ("submission", "batch", "cause_id")})


class Run(models.Model):
    """One job for a worker. These rows are the queue: a broker message only wakes a worker."""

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
        help_text="The submission in the first seat, whose verdict waits for this run.",
    )
    cause_type = models.ForeignKey(
        ContentType, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    cause_id = models.BigIntegerField(null=True, blank=True)
    cause = GenericForeignKey("cause_type", "cause_id")  # a `RunCause`
    batch = models.ForeignKey(Batch, protect_all_but_checks, null=True, blank=True, related_name="runs")
    original = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="reruns", help_text="The run it repeats."
    )
    example = models.CharField(max_length=255, blank=True, help_text="The reference entry that it checks.")
    entered_at = models.DateTimeField(help_text="When its entry came, its round began or its wave closed.")
    match = models.PositiveIntegerField(null=True, blank=True, help_text="Its number, if it is a match.")
    stage_name = models.CharField(max_length=80, blank=True, help_text="Its part of a tournament.")
    is_hidden = models.BooleanField(
        default=False, help_text="Only organizers know of it, until it is revealed."
    )
    is_superseded = models.BooleanField(default=False, help_text="Its cause no longer counts its result.")
    key = models.CharField(max_length=200)
    purpose = models.CharField(max_length=16, choices=choices_of(Purpose))
    seeds = models.JSONField(default=list)
    input_type = models.ForeignKey(
        ContentType, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    input_id = models.BigIntegerField(null=True, blank=True)
    input = GenericForeignKey("input_type", "input_id")  # a `RunInput`
    priority = models.PositiveSmallIntegerField(default=Priority.PROMPT.value, help_text="Lowest goes first.")
    turn = models.PositiveBigIntegerField(default=0, help_text="Within its priority, the lowest goes first.")
    at_once = models.PositiveIntegerField(default=0, help_text="The limit on its team's running runs.")
    retries = models.PositiveSmallIntegerField(default=RETRIES)
    needs = models.TextField(blank=True, help_text="The abilities that its worker must have, with commas.")

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="If queued, when it may start. If running, when its lease ends.")
    lease = models.UUIDField(null=True, blank=True)
    worker = models.CharField(max_length=255, blank=True)
    slot_pid = models.PositiveIntegerField(null=True, editable=False, help_text="The process that has it.")
    tries = models.PositiveIntegerField(default=0, db_column="attempts")
    trouble = models.TextField(blank=True, help_text="Why the last try failed. For organizers only.")

    status = models.CharField(max_length=16, choices=choices_of(Status), blank=True)
    grade = models.CharField(max_length=16, blank=True)
    verdict = models.TextField(blank=True)
    detail = models.TextField(blank=True, help_text="Text that the entry controls.")
    seconds = models.FloatField(null=True, blank=True)
    challenge_version = models.CharField(max_length=64, blank=True)
    settings = models.JSONField("challenge settings", null=True, blank=True)
    kind_settings = models.JSONField(null=True, blank=True)
    runtime_digest = models.CharField(max_length=128, blank=True, help_text="Of the packages or the image.")
    resources_digest = models.CharField(max_length=64, blank=True, help_text="That of its problem.")

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["state", "priority", "turn", "due_at", "id"]),
            models.Index(fields=["cause_id", "state"]),
            models.Index(fields=["submission", "state", "purpose"]),
            models.Index(fields=["phase"], condition=Q(is_hidden=True), name="podium_run_hidden"),
            # Partial, or SQLite would use it to find the runs without an input, which may be all of them.
            models.Index(fields=["input_id"], condition=Q(input_id__isnull=False), name="podium_run_input"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["phase", "key"], name="podium_run_key"),
            models.UniqueConstraint(fields=["phase", "match"], name="podium_run_match"),
            models.CheckConstraint(
                condition=_only("submission") | _only("batch") | _only("cause_id"),
                name="podium_run_has_one_cause",
            ),
            models.CheckConstraint(
                condition=Q(state="running", lease__isnull=False) | ~Q(state="running") & Q(lease=None),
                name="podium_run_leased_while_running",
            ),
        ]

    def __str__(self) -> str:
        return self.key

    def read_seats(self) -> list["Seat"]:
        """Return the seats in order, with their submissions."""
        for seat in (seats := _seats_of(self.pk)):
            seat.run = self
        return seats

    @property
    def source(self) -> "Run":
        """Return the run that this run repeats, or else this run."""
        return self.original or self

    @property
    def is_outdated(self) -> bool:
        """Return whether the run was played by another version of its challenge than the installed one."""
        installed = self.phase.plugins.challenges[self.problem.slug].version
        return self.challenge_version not in ("", installed)

    @property
    def has_hidden_seeds(self) -> bool:
        """Return whether the run's seeds will be played again, and so must stay secret."""
        return self.purpose in (Purpose.SCORE, Purpose.FINAL) and not self.source.has_public_cause

    @property
    def has_public_cause(self) -> bool:
        return bool(self._cause_model and self._cause_model.is_public)

    @property
    def played_cause(self) -> Any:
        """The cause, if it supplies the entry. No other cause is fetched, because a round can be large."""
        return self.cause if self._cause_model and self._cause_model.supplies_entry else None

    @property
    def _cause_model(self) -> Any:
        return self.cause_type_id and ContentType.objects.get_for_id(self.cause_type_id).model_class()

    @property
    def title(self) -> str:
        """Return the run's display name: its match, its cause, its submission or its batch."""
        if self.match:
            return f"Match {self.match}"
        if self.cause:
            return f"{self.cause._meta.verbose_name.capitalize()} {self.cause_id}"
        return str(self.submission or self.batch)

    @property
    def description(self) -> str:
        """Return the title with the run's purpose and input, such as "Submission 12: trial"."""
        name = f"{self.title}: {PURPOSES.get(self.purpose, self.purpose)}"
        return f"{name} on {self.input}" if self.input else name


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
    cases = models.JSONField(default=dict, help_text="The score on each case, if the run played several.")
    strikes = models.PositiveIntegerField(default=0)
    is_out = models.BooleanField(default=False, help_text="It was taken out, and played default moves.")
    verdict = models.TextField(blank=True, help_text="Why it was taken out, or else its first fault.")
    detail = models.TextField(blank=True, help_text="Text that the entry controls.")
    log = models.TextField(blank=True)
    cpu_seconds = models.FloatField(null=True, blank=True)
    peak_memory_mb = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["run_id", "index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="podium_seat_index")]

    def __str__(self) -> str:
        return f"Seat {self.index} of {self.run}"

    def entry(self) -> Entry:
        """Return what plays in the seat: the uploaded file, unless the run's cause supplies an entry."""
        return (self.run.source.played_cause or self.submission).entry()


@compiled
def _seats_of(run: int) -> models.QuerySet[Seat]:
    return Seat.objects.filter(run=run).select_related("submission")


def _random_key() -> int:
    return secrets.randbits(48)


class Artifact(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts")
    key = models.BigIntegerField(default=_random_key, help_text="For URLs. Ids would count rivals' runs.")
    name = models.CharField(max_length=200)
    audience = models.CharField(max_length=16, choices=choices_of(Audience))
    digest = models.CharField("SHA-256", max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
