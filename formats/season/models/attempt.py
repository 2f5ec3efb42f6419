"""A remote agent's go at one instance. It lives here alone, so that any web process can carry it on."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from challenges.contracts.submission_kind import Entry
from competitions.models import Phase, Problem, Result, Ruling, RulingTarget, Run, RunCause, Submission, Team
from formats.season.contracts import transcript
from formats.season.models.calendar import SubRound, Window


class Attempt(RunCause, RulingTarget):
    class Ending(models.TextChoices):
        SUBMITTED = "submitted", "The agent submitted"
        BUDGET = "budget", "Its calls ran out"
        DEADLINE = "deadline", "Its time ran out"
        RULING = "ruling", "An organizer ended it"

    team = models.ForeignKey(Team, models.PROTECT, related_name="attempts")
    submission = models.ForeignKey(
        Submission, models.PROTECT, related_name="+", help_text="Its declared model."
    )
    phase = models.ForeignKey(Phase, models.PROTECT, related_name="attempts")
    problem = models.ForeignKey(Problem, models.PROTECT, related_name="attempts")
    window = models.ForeignKey(Window, models.PROTECT, null=True, blank=True, related_name="attempts")
    sub_round = models.ForeignKey(
        SubRound,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="attempts",
        help_text="None in practice.",
    )
    token = models.CharField(max_length=64, unique=True, help_text="It works only with the team's own token.")
    seed = models.CharField(max_length=64)
    salt = models.CharField(max_length=64)
    canary = models.CharField(max_length=32, db_index=True)
    watermark = models.CharField(max_length=32, db_index=True)

    joined_at = models.DateTimeField()
    deadline_at = models.DateTimeField()
    results_at = models.DateTimeField(help_text="It is not even scored before this.")
    budget = models.PositiveIntegerField()
    spent = models.PositiveIntegerField("calls", default=0)
    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    note = models.TextField(blank=True)
    is_returned = models.BooleanField(
        default=False, help_text="Its sub-round is void, so it used up nothing."
    )
    was_interrupted = models.BooleanField(default=False, help_text="The server was down while it was open.")
    is_queued = models.BooleanField(default=False, help_text="It has its run.")

    class Meta:
        db_table = "podium_competitions_attempt"
        ordering = ["-id"]
        indexes = [models.Index(fields=["is_queued", "results_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "window", "problem"],
                condition=Q(is_returned=False, was_interrupted=False),
                name="podium_one_attempt",
            ),
            models.CheckConstraint(condition=Q(spent__lte=F("budget")), name="podium_attempt_within_budget"),
        ]

    def __str__(self) -> str:
        return f"Attempt {self.pk} by {self.team}"

    def get_absolute_url(self) -> str:
        return reverse("podium:attempt", args=[self.phase.competition.slug, self.pk])

    @property
    def round_id(self) -> str:
        return self.sub_round.key if self.sub_round else practice_id(self.problem.slug)

    @property
    def run(self) -> Run | None:
        """The run that scores it, once that is queued."""
        return next(iter(self.runs.all()), None)

    def window_number(self) -> int | None:
        return self.window.number if self.window else None

    def competition_key(self) -> int:
        return self.phase.competition_id

    def results(self) -> models.QuerySet[Result]:
        return Result.objects.filter(run__in=self.runs.all())

    def last_ruling(self) -> Ruling | None:
        if self.is_returned:
            raise ValidationError("Its whole sub-round is void. Restore that first.")
        return Ruling.objects.filter(Q(pk__in=self.rulings.all()) | Q(result__in=self.results())).last()

    def ending_at(self, now: datetime) -> str:
        """What has closed it, or nothing while it is open."""
        return self.ending or (self.Ending.DEADLINE if now >= self.deadline_at else "")

    def calls_from(self, start: int = 0) -> list[transcript.Call]:
        stored = self.calls.filter(number__gt=start).values_list("content", flat=True)
        return [transcript.Call.model_validate_json(content) for content in stored]

    def entry(self) -> Entry:
        ending = transcript.Ending(ending=self.ending or self.Ending.DEADLINE, note=self.note)
        return Entry("transcript.jsonl", transcript.transcript(self.calls_from(), ending))


def uses_up_turn(now: datetime) -> Q:
    """Selects the attempts that stop their bot from playing the same challenge again in the window."""
    return Q(is_returned=False) & ~Q(was_interrupted=True, ending="", deadline_at__lte=now)


def practice_id(problem: str) -> str:
    return f"practice-{problem}"


class Call(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="calls", db_index=False)
    number = models.PositiveIntegerField()
    content = models.TextField(help_text="As JSON text, which can hold any character in every database.")

    class Meta:
        db_table = "podium_competitions_call"
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["attempt", "number"], name="podium_call_number")]

    def __str__(self) -> str:
        return f"Call {self.number}"
