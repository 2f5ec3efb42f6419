"""Submissions, and the choice of one for a final."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from challenges.contracts.submission_kind import Entry
from competitions import blobs
from competitions.models.competition import Competition
from competitions.models.phase import Phase, not_hidden
from competitions.models.team import Team

DESCRIPTION = ("method", "note", "link")


class Submission(models.Model):
    """An accepted entry, which never changes, and the status of its evaluation."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        HELD = "held", "Held for review"
        SUCCEEDED = "succeeded"
        REJECTED = "rejected"
        FAILED = "failed"
        TIMED_OUT = "timed_out", "Timed out"
        ERROR = "error", "Platform error"  # or the challenge's; the team loses nothing
        CANCELLED = "cancelled"  # the team loses nothing

    UNFINISHED = (Status.QUEUED, Status.RUNNING)
    UNDECIDED = (*UNFINISHED, Status.HELD, Status.ERROR)  # the last two wait for the organizer
    UNCHARGED = (Status.ERROR, Status.CANCELLED)  # they use up nothing of the team's allowance
    FAILURES = (Status.REJECTED, Status.FAILED, Status.TIMED_OUT)

    SCORED = Q(status=Status.SUCCEEDED) | Q(has_cases=True)
    PUBLISHED = SCORED & not_hidden("submitted_at")

    competition = models.ForeignKey(Competition, models.PROTECT, related_name="submissions")
    phase = models.ForeignKey(Phase, models.PROTECT, related_name="submissions")
    team = models.ForeignKey(Team, models.PROTECT, related_name="submissions", db_index=False)
    number = models.PositiveIntegerField()
    filename = models.CharField(max_length=255)
    digest = models.CharField("SHA-256", max_length=64)
    size = models.PositiveIntegerField()
    label = models.CharField(max_length=200, blank=True, help_text="The name that the entry gives itself.")
    method = models.CharField(max_length=80, blank=True)  # the team writes these three for the board
    note = models.CharField(max_length=300, blank=True)
    link = models.URLField(max_length=300, blank=True)
    same_as = models.PositiveIntegerField(
        null=True, help_text="A rival's private submission with the same file. Only organizers see it."
    )
    problem = models.SlugField(blank=True, db_index=False, help_text="Empty if it is for every problem.")
    needs = models.CharField(max_length=255, blank=True, help_text="As in `Run.needs`.")
    is_upload = models.BooleanField(default=True, help_text="Not a house bot, nor a declaration of a model.")
    division = models.CharField(max_length=255, blank=True)
    division_label = models.TextField(blank=True)
    subject = models.CharField(max_length=80, blank=True, help_text="For a claim: the brief.")
    is_sealed = models.BooleanField(default=False, help_text="Nobody may ever read its source.")
    is_free = models.BooleanField(default=False, help_text="It counts towards none of its team's limits.")
    is_extra = models.BooleanField(default=False, help_text="It used one of its team's extra entries.")
    idempotency_key = models.CharField(max_length=255, blank=True)
    submitted_at = models.DateTimeField()
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    has_cases = models.BooleanField(default=False, help_text="It is being scored case by case, or has been.")
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-number"]
        indexes = [
            models.Index(fields=["phase", "status", "number"]),
            models.Index(fields=["competition", "digest", "number"]),
            # SQLite keeps no statistics, and picks the index that matches the most of a query's columns.
            models.Index(fields=["team", "phase", "number"]),
            models.Index(fields=["team", "competition", "number"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["competition", "number"], name="podium_submission_number"),
            models.UniqueConstraint(
                fields=["team", "idempotency_key"],
                condition=~Q(idempotency_key=""),
                name="podium_submission_idempotency_key",
            ),
        ]

    def __str__(self) -> str:
        return f"Submission {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("podium:submission", args=[self.competition.slug, self.number])

    @property
    def is_scored(self) -> bool:
        return self.status == self.Status.SUCCEEDED or self.has_cases

    @property
    def is_published(self) -> bool:
        return self.is_scored and not self.phase.hides(self.submitted_at)

    @property
    def description(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in DESCRIPTION}

    def entry(self) -> Entry:
        return Entry(self.filename, blobs.read(self.digest))


class Finalist(models.Model):
    """An entry that plays for a team in a final."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="finalists")
    team = models.ForeignKey(Team, models.PROTECT, related_name="+")
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    problem = models.SlugField(blank=True, db_index=False, help_text="That of its submission.")
    is_picked = models.BooleanField(help_text="The team picked it. Otherwise it was the team's best.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["phase", "submission"], name="podium_finalist_submission")
        ]

    def __str__(self) -> str:
        return f"{self.submission} for {self.team}"
