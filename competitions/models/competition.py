"""What an organizer sets up."""

import itertools
import zoneinfo
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from challenges.requests import Audience
from competitions.format import Choice, Format, Reviewing
from competitions.limits import Allowance
from competitions.models.choices import choices_of

AT_MOST_A_YEAR = MaxValueValidator(366 * 24 * 3600)


def validate_time_zone(name: str) -> None:
    if name not in zoneinfo.available_timezones():
        raise ValidationError(
            "%(name)r is not a time zone. Use one such as Europe/Madrid.", params={"name": name}
        )


class Competition(models.Model):
    slug = models.SlugField(unique=True, help_text="Its name in addresses.")
    title = models.CharField(max_length=120)
    description = models.CharField(max_length=300, blank=True, help_text="One line under the title.")
    rules = models.TextField(blank=True, help_text="Markdown. The settings in force are listed below it.")
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    kind = models.CharField("submission kind", max_length=64)
    kind_settings = models.JSONField("submission settings", default=dict, blank=True)
    scoring = models.CharField(max_length=64)
    scoring_settings = models.JSONField(default=dict, blank=True)
    schedule = models.CharField(max_length=64)
    schedule_settings = models.JSONField(default=dict, blank=True)
    review = models.CharField(
        "model review",
        max_length=16,
        choices=choices_of(Reviewing),
        default=Reviewing.OFF.value,
        help_text="Whether a model reads each entry for malware before it runs. Auto means if the server has "
        "an endpoint. An entry that gets no verdict is held for you.",
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("podium:board", args=[self.slug])

    @cached_property
    def format(self) -> Format:
        return self.format_with(self.problems.all())

    def format_with(self, problems: Iterable["Problem"]) -> Format:
        return Format.assemble(
            problems={each.slug: Choice(plugin=each.challenge, settings=each.settings) for each in problems},
            kind=Choice(plugin=self.kind, settings=self.kind_settings),
            scoring=Choice(plugin=self.scoring, settings=self.scoring_settings),
            schedule=Choice(plugin=self.schedule, settings=self.schedule_settings),
        )

    @property
    def is_reviewed(self) -> bool:
        return self.review == Reviewing.REQUIRED or (
            self.review == Reviewing.AUTO and bool(settings.PODIUM_REVIEW)
        )

    def current_phase(self, now: datetime) -> "Phase":
        """The last phase that has started, or else the first."""
        phases = list(self.phases.all())
        return next((phase for phase in reversed(phases) if phase.starts_at <= now), phases[0])


class Problem(models.Model):
    """A challenge with its settings."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="problems")
    slug = models.SlugField()
    challenge = models.CharField(max_length=64)
    settings = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "slug"], name="podium_problem_slug")]

    def __str__(self) -> str:
        return self.slug


class Phase(models.Model):
    """A half-open span of time with its own limits, secrets, disclosure and board."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="phases")
    slug = models.SlugField()
    title = models.CharField(max_length=120)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True, blank=True, help_text="Empty means that it stays open.")
    cooldown_seconds = models.PositiveIntegerField(
        default=0, validators=[AT_MOST_A_YEAR], help_text="The wait after an entry is scored."
    )
    failure_limit = models.PositiveIntegerField(
        default=0, help_text="The failed entries allowed in any one window. 0 means no limit."
    )
    failure_window_seconds = models.PositiveIntegerField(default=1800, validators=[AT_MOST_A_YEAR])
    in_flight_limit = models.PositiveIntegerField(
        default=1, help_text="The entries of one team that may await a verdict. 0 means no limit."
    )
    source_audience = models.CharField(
        max_length=16,
        choices=choices_of(Audience),
        default=Audience.OWNER.value,
        help_text="Who may read an entry. Public means from the moment that it is scored.",
    )
    seeds = models.JSONField("hidden seeds", default=list, blank=True)

    class Meta:
        ordering = ["starts_at"]
        constraints = [
            models.UniqueConstraint(fields=["competition", "slug"], name="podium_phase_slug"),
            models.CheckConstraint(
                condition=Q(ends_at=None) | Q(ends_at__gt=F("starts_at")),
                name="podium_phase_span",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        if self.starts_at and self.ends_at and self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "A phase must end after it starts."})
        if any(not seed or "," in seed or seed != seed.strip() for seed in self.seeds):
            raise ValidationError(
                {"seeds": "A seed cannot be empty, hold a comma, or begin or end with a space."}
            )
        if len(set(self.seeds)) < len(self.seeds):
            raise ValidationError({"seeds": "A seed is listed twice."})

    def state(self, now: datetime) -> str:
        if now < self.starts_at:
            return "upcoming"
        return "open" if self.ends_at is None or now < self.ends_at else "closed"

    @property
    def allowance(self) -> Allowance:
        return Allowance(
            cooldown_seconds=self.cooldown_seconds,
            failure_limit=self.failure_limit,
            failure_window_seconds=self.failure_window_seconds,
            in_flight_limit=self.in_flight_limit,
        )


def validate_calendar(phases: Iterable[Phase]) -> None:
    ordered = sorted(phases, key=lambda phase: phase.starts_at)
    if not ordered:
        raise ValidationError("A competition needs at least one phase.")
    for earlier, later in itertools.pairwise(ordered):
        if earlier.ends_at is None or earlier.ends_at > later.starts_at:
            raise ValidationError(f"The phases overlap: {earlier.slug} must end before {later.slug} starts.")
