"""The season's calendar, attempts, fair-play flags and playbooks."""

import hashlib
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from challenges.contracts.submission_kind import Entry
from competitions.models import (
    Phase,
    Problem,
    Result,
    Ruling,
    RulingTarget,
    Run,
    RunCause,
    Submission,
    Team,
    Token,
    choices_of,
)
from formats.season.contracts import transcript
from formats.season.services.fair_play_checks import Kind


class Window(models.Model):
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="windows")
    number = models.PositiveIntegerField()
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()

    class Meta:
        db_table = "podium_competitions_window"
        ordering = ["opens_at"]
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="podium_window_number")]

    def __str__(self) -> str:
        return f"Window {self.number}"


class SubRound(RulingTarget):
    """One instance of one problem, at one time."""

    window = models.ForeignKey(Window, models.CASCADE, related_name="sub_rounds")
    wave = models.PositiveIntegerField()
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="sub_rounds")
    key = models.CharField("round id", max_length=200, db_index=True)
    opens_at = models.DateTimeField()
    gate_closes_at = models.DateTimeField()
    deadline_at = models.DateTimeField()
    results_at = models.DateTimeField()
    seed = models.CharField(max_length=64)
    checked = models.CharField(max_length=64, help_text="A digest of the rules by which it was last checked.")
    flaw = models.TextField(blank=True, help_text="What that check found. With a flaw it cannot be joined.")
    is_void = models.BooleanField(default=False, editable=False)
    is_examined = models.BooleanField(default=False, editable=False, help_text="Fair-play checks have run.")
    is_announced = models.BooleanField(default=False, editable=False, help_text="Its opening is published.")
    clock_seen_at = models.DateTimeField(null=True, editable=False, help_text="The server's last heartbeat.")

    class Meta:
        db_table = "podium_competitions_subround"
        verbose_name = "sub-round"
        ordering = ["opens_at"]
        indexes = [models.Index(fields=["is_examined", "deadline_at"])]
        constraints = [models.UniqueConstraint(fields=["window", "wave", "problem"], name="podium_sub_round")]

    def __str__(self) -> str:
        return self.key

    def competition_key(self) -> int:
        return self.problem.competition_id

    def results(self) -> models.QuerySet[Result]:
        return Result.objects.filter(run__attempt__sub_round=self)

    @property
    def commitment(self) -> str:
        return hashlib.sha256(self.seed.encode()).hexdigest()


class Attempt(RunCause, RulingTarget):
    """A remote agent's play of one instance. All its state is here, so any web process can continue it."""

    class Ending(models.TextChoices):
        SUBMITTED = "submitted", "The agent submitted"
        BUDGET = "budget", "Its calls ran out"
        DEADLINE = "deadline", "Its time ran out"
        RULING = "ruling", "An organizer ended it"

    supplies_entry = True

    team = models.ForeignKey(Team, models.PROTECT, related_name="attempts")
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+", help_text="The bot's model.")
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
    is_returned = models.BooleanField(default=False, help_text="Its sub-round is void. The bot may retry.")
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
        """The run that scores the attempt, or None until it is queued."""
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
        """Return what has ended the attempt, or "" while it is open."""
        return self.ending or (self.Ending.DEADLINE if now >= self.deadline_at else "")

    def calls_from(self, start: int = 0) -> list[transcript.Call]:
        stored = self.calls.filter(number__gt=start).values_list("content", flat=True)
        return [transcript.Call.model_validate_json(content) for content in stored]

    def entry(self) -> Entry:
        ending = transcript.Ending(ending=self.ending or self.Ending.DEADLINE, note=self.note)
        return Entry("transcript.jsonl", transcript.transcript(self.calls_from(), ending))


def uses_up_turn(now: datetime) -> Q:
    """Return a filter for attempts that stop their bot from playing the same problem again in the window."""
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


class FairPlayFlag(models.Model):
    """A sign of foul play. It waits for an organizer, and sanctions nobody by itself."""

    kind = models.CharField(max_length=32, choices=choices_of(Kind))
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="signals")
    other = models.ForeignKey(Team, models.PROTECT, related_name="+", help_text="The other bot, or the same.")
    evidence = models.TextField()
    raised_at = models.DateTimeField(auto_now_add=True)
    is_open = models.BooleanField("open", default=True)

    class Meta:
        db_table = "podium_competitions_signal"
        verbose_name = "fair-play flag"
        ordering = ["-is_open", "-id"]
        default_permissions = ("change",)
        constraints = [
            models.UniqueConstraint(fields=["attempt", "kind", "other"], name="podium_signal_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.attempt}"


class Playbook(models.Model):
    """A winner's account of how it works. Consent and review store the text's digest, so edits undo them."""

    phase = models.OneToOneField(Phase, models.CASCADE, related_name="playbook", verbose_name="season")
    team = models.ForeignKey(Team, models.PROTECT, related_name="playbooks", editable=False)
    due_at = models.DateTimeField(editable=False)
    draft = models.TextField(help_text="Markdown. Describe practices, never challenge content or raw memory.")
    interview = models.TextField(blank=True, help_text="Markdown.")
    excerpts = models.TextField(blank=True, editable=False, help_text="Only the bot's owner can offer them.")
    consented = models.CharField(max_length=64, blank=True, editable=False)
    reviewed = models.CharField(max_length=64, blank=True, editable=False)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False)
    published = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        db_table = "podium_competitions_playbook"

    def __str__(self) -> str:
        return f"Playbook of {self.phase.competition}: {self.phase}"

    def get_absolute_url(self) -> str:
        return reverse("podium:playbook", args=[self.phase.competition.slug, self.pk])

    @property
    def text(self) -> str:
        parts = {"": self.draft, "## Interview\n\n": self.interview, "## From the owner\n\n": self.excerpts}
        texts = {title: text.replace("\r\n", "\n").strip() for title, text in parts.items()}
        return "\n\n".join(title + text for title, text in texts.items() if text)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def has_consent(self) -> bool:
        return self.consented == self.digest

    @property
    def is_reviewed(self) -> bool:
        return self.reviewed == self.digest

    @property
    def is_published(self) -> bool:
        is_agreed = self.published == self.consented == self.reviewed == self.digest
        return is_agreed and not self.team.is_disqualified(self.phase)


class OAuthClient(models.Model):
    """An MCP client that has registered itself. That gives it no rights."""

    key = models.CharField(max_length=64, unique=True)
    metadata = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return " ".join(str(self.metadata.get("client_name") or "An unnamed app").split())[:60]


class OAuthGrant(models.Model):
    """A team's consent that a client plays for it. Revoking its token on the team's page deletes it."""

    client = models.ForeignKey(OAuthClient, models.CASCADE, related_name="grants")
    token = models.OneToOneField(Token, models.CASCADE, related_name="+")
    request = models.JSONField(help_text="The parameters of the client's request.")
    code_digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Empty once used.")
    refresh_digest = models.CharField(max_length=64, blank=True, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Grant to {self.client}"
