"""A competition, with its problems and phases."""

import itertools
import zoneinfo
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from challenges.contracts.requests import Audience
from challenges.files.cache import digest_of
from challenges.resources.provision import DatasetAudience
from competitions.models.choices import choices_of
from competitions.phases.local_times import format_time
from competitions.plugins.plugin_set import Choice, PluginSet, Registration, Reviewing, Stopped
from competitions.submissions.cooldown_and_limits import Allowance
from scoring.plugin import SettingsError, did_you_mean

if TYPE_CHECKING:
    from competitions.models.dataset import Dataset

MAX_ONE_YEAR = MaxValueValidator(366 * 24 * 3600)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"Factory", "localtime"})


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        advice = did_you_mean(name, time_zones()) or "Use one such as Europe/Madrid."
        raise ValidationError(f"{name!r} is not a time zone. {advice}")


class Competition(models.Model):
    slug = models.SlugField(unique=True, help_text="Its name in URLs.")
    title = models.CharField(max_length=120)
    description = models.CharField(max_length=300, blank=True, help_text="One line under the title.")
    rules = models.TextField(blank=True, help_text="Markdown. The settings in force are listed below it.")
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    is_private = models.BooleanField(
        "private", default=False, help_text="Only its teams, maintainers and organizers can see it."
    )
    registration = models.CharField(
        max_length=16,
        choices=choices_of(Registration),
        default=Registration.INVITE_ONLY.value,
        help_text="Invite only: you add the teams. Approved: anyone may apply. Open: anyone may register.",
    )
    team_size = models.PositiveSmallIntegerField(default=0, help_text="Maximum members. 0 means no limit.")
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
    locks_policies = models.BooleanField(
        default=False,
        help_text="Once a team can submit, a change of settings or cases is a new version that you announce.",
    )
    open_baselines = models.PositiveSmallIntegerField(
        default=0, help_text="How many of your own entries may run on open models."
    )
    closed_baselines = models.PositiveSmallIntegerField(
        default=0, help_text="How many of your own entries may run on closed models."
    )

    is_draft = models.BooleanField(default=False, editable=False, help_text="Only organizers can see it.")
    archive = models.CharField(max_length=64, blank=True, editable=False, help_text="Its zip's SHA-256.")
    archived_length = models.PositiveIntegerField(default=0, editable=False, db_column="archived_records")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("podium:board", args=[self.slug])

    def clean(self) -> None:
        if self.is_private and self.registration != Registration.INVITE_ONLY:
            raise ValidationError("Outsiders cannot find a private competition, so it must be invite only.")

    @cached_property
    def plugins(self) -> PluginSet:
        """Return the configured plugins. Raises Stopped if they no longer work."""
        try:
            return self.plugins_with(self.problems.all())
        except SettingsError as error:
            raise Stopped(error) from error

    @property
    def stoppage(self) -> Stopped | None:
        try:
            self.plugins  # noqa: B018
        except Stopped as stopped:
            return stopped
        return None

    def plugins_with(self, problems: Iterable["Problem"]) -> PluginSet:
        return PluginSet.assemble(
            problems={each.slug: Choice(plugin=each.challenge, settings=each.settings) for each in problems},
            kind=Choice(plugin=self.kind, settings=self.kind_settings),
            scoring=Choice(plugin=self.scoring, settings=self.scoring_settings),
            schedule=Choice(plugin=self.schedule, settings=self.schedule_settings),
        )

    @property
    def is_reviewed(self) -> bool:
        is_automatic = self.review == Reviewing.AUTO and bool(settings.PODIUM_REVIEW)
        return is_automatic or self.review == Reviewing.REQUIRED

    def current_phase(self, now: datetime) -> "Phase":
        """Return the paused phase, or else the last phase that has started, or else the first."""
        phases = list(self.phases.all())
        started = (phase for phase in reversed(phases) if phase.starts_at <= now)
        return next(itertools.chain((phase for phase in phases if phase.paused_at), started), phases[0])

    def state(self, now: datetime) -> str:
        """Return the current phase's state, or "draft", or "between" when waiting for the next phase."""
        state = "draft" if self.is_draft else self.current_phase(now).state(now)
        return "between" if state == "closed" and self.coming_phase(now) else state

    def coming_phase(self, now: datetime) -> "Phase | None":
        return next((phase for phase in self.phases.all() if phase.starts_at > now), None)

    def phases_from(self, now: datetime) -> "models.QuerySet[Phase]":
        """Return the current phase and the later ones."""
        return self.phases.filter(starts_at__gte=self.current_phase(now).starts_at)


class Problem(models.Model):
    """A challenge with its settings."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="problems")
    slug = models.SlugField()
    challenge = models.CharField(max_length=64)
    settings = models.JSONField(default=dict, blank=True)
    requirements = models.TextField(blank=True, editable=False, help_text="Its runtime, as exact pins.")
    image = models.CharField(max_length=255, blank=True, editable=False, help_text="Or its Docker image.")
    needs_gpu = models.BooleanField(
        "needs a GPU", default=False, editable=False, help_text="Each of its runs has a GPU to itself."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "slug"], name="podium_problem_slug")]

    def __str__(self) -> str:
        return self.slug

    def resources_digest(self) -> str:
        """Return a digest of its datasets and of its runtime's description, or "" if it has neither."""
        datasets = sorted((each.name, each.audience, each.digest) for each in self.datasets.all())
        parts = datasets, self.requirements, self.image
        return digest_of(*parts) if any(parts) else ""

    @property
    def shown_datasets(self) -> list["Dataset"]:
        """The datasets that entries can read, so that teams must know of them."""
        if self.competition.stoppage or self.competition.plugins.challenges[self.slug].places_datasets:
            return []
        return [each for each in self.datasets.all() if each.audience != DatasetAudience.HIDDEN]


class Phase(models.Model):
    """A half-open span of time with its own limits, seeds, visibility rules and board."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="phases")
    slug = models.SlugField()
    title = models.CharField(max_length=120)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True, blank=True, help_text="Empty means that it stays open.")
    cooldown_seconds = models.PositiveIntegerField(
        default=0, validators=[MAX_ONE_YEAR], help_text="The wait after an entry is scored."
    )
    failure_limit = models.PositiveIntegerField(
        default=0, help_text="The failed entries allowed in any one window. 0 means no limit."
    )
    failure_window_seconds = models.PositiveIntegerField(default=1800, validators=[MAX_ONE_YEAR])
    in_flight_limit = models.PositiveIntegerField(
        default=1, help_text="The entries of one team that may await a verdict. 0 means no limit."
    )
    daily_limit = models.PositiveIntegerField(
        default=0,
        help_text="The entries of one team in a day of the competition's time zone. 0 means no limit.",
    )
    total_limit = models.PositiveIntegerField(
        default=0, help_text="The entries of one team in the whole phase. 0 means no limit."
    )
    source_audience = models.CharField(
        max_length=16,
        choices=choices_of(Audience),
        default=Audience.OWNER.value,
        help_text="Who may read an entry. Public applies once the entry is scored. Nobody is permanent: "
        "a later change does not open earlier entries.",
    )
    seeds = models.JSONField("hidden seeds", default=list, blank=True)
    # Hides newer results from the public. Uploads and runs go on.
    board_frozen_at = models.DateTimeField(
        "board freezes at",
        null=True,
        blank=True,
        help_text="Entries from then on are seen only by their own team, until you reveal the board.",
    )
    is_blind = models.BooleanField(
        "blind final",
        default=False,
        help_text="It takes no uploads, and plays the entry that each team chose in the phase before. "
        "Nobody sees a result until you reveal them.",
    )

    # The fields below change only through services.
    # Pauses the whole phase: no upload, attempt or round starts. Resuming can give the time back.
    paused_at = models.DateTimeField(null=True, editable=False, help_text="Nothing new begins.")
    # Stops only new ladder rounds. Uploads go on.
    rounds_paused = models.BooleanField(default=False, editable=False, db_column="is_paused")
    # Stops only new uploads. Runs and rounds go on, and the board stays visible.
    uploads_frozen = models.BooleanField(default=False, editable=False, db_column="is_frozen")
    is_revealed = models.BooleanField(default=False, editable=False)  # lifts `board_frozen_at` and `is_blind`
    is_seated = models.BooleanField(default=False, editable=False, help_text="A blind final has its entries.")
    has_open_seeds = models.BooleanField(default=False, editable=False, help_text="It is closed for good.")
    published_state = models.CharField(max_length=16, blank=True, editable=False)  # see `events`
    rounds_left = models.PositiveIntegerField(
        null=True, editable=False, help_text="Rounds to play back to back. If empty, they follow the clock."
    )
    final_started_at = models.DateTimeField(null=True, editable=False, help_text="If a final is played.")
    final_at = models.DateTimeField(null=True, editable=False, help_text="When the final was published.")
    planned_times = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Its times from before Controls changed them."
    )

    class Meta:
        ordering = ["starts_at"]
        constraints = [
            models.UniqueConstraint(fields=["competition", "slug"], name="podium_phase_slug"),
            models.CheckConstraint(
                condition=Q(ends_at=None) | Q(ends_at__gt=F("starts_at")), name="podium_phase_span"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        if self.starts_at and self.ends_at and self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "A phase must end after it starts."})
        if any(not seed or "," in seed or seed != seed.strip() for seed in self.seeds):
            message = "A seed cannot be empty, hold a comma, or begin or end with a space."
            raise ValidationError({"seeds": message})
        if self.board_frozen_at and self.is_blind:
            raise ValidationError({"board_frozen_at": "A blind final hides its whole board anyway."})
        if len(set(self.seeds)) < len(self.seeds):
            raise ValidationError({"seeds": "A seed is listed twice."})

    def misplaced_freeze(self, zone: str) -> str:
        """Return an error if the freeze is outside the phase. `clean` allows it: a control can cause it."""
        if self.board_frozen_at and self.board_frozen_at < self.starts_at:
            rule = f"cannot freeze before the phase starts, {format_time(self.starts_at, zone, 'exact')}"
        elif self.board_frozen_at and self.ends_at and self.board_frozen_at >= self.ends_at:
            rule = f"must freeze before the phase ends, {format_time(self.ends_at, zone, 'exact')}"
        else:
            return ""
        return f"The freeze is outside its phase. The board {rule}."

    def state(self, now: datetime) -> str:
        if self.has_open_seeds:
            return "closed"
        if now < self.starts_at:
            return "upcoming"
        if self.final_at or self.final_started_at:
            return "closed"
        if self.paused_at:  # past its end too, since resuming may give the time back
            return "paused"
        if self.ends_at and now >= self.ends_at:
            return "closed"
        return "frozen" if self.uploads_frozen else "open"

    def previous(self) -> "Phase | None":
        return self.competition.phases.filter(starts_at__lt=self.starts_at).last()

    @property
    def hidden_from(self) -> datetime | None:
        """Return the time from which entries are hidden from the public. `not_hidden` is the SQL form."""
        return None if self.is_revealed else EPOCH if self.is_blind else self.board_frozen_at

    @property
    def shows_final(self) -> bool:
        return bool(self.final_at and not self.hidden_from)

    def hides(self, entered_at: datetime) -> bool:
        return self.hidden_from is not None and entered_at >= self.hidden_from

    @property
    def allowance(self) -> Allowance:
        return Allowance(**{field.name: getattr(self, field.name) for field in fields(Allowance)})


def not_hidden(entered_at: str) -> Q:
    """Select the rows, of a model with a phase, that neither a frozen board nor a blind final hides."""
    is_before = Q(phase__board_frozen_at=None) | Q(phase__board_frozen_at__gt=F(entered_at))
    return Q(phase__is_revealed=True) | Q(phase__is_blind=False) & is_before


SEEN_BY_OWNER = Q(phase__is_revealed=True) | Q(phase__is_blind=False)


def validate_calendar(phases: Iterable[Phase]) -> None:
    ordered = sorted(phases, key=lambda phase: phase.starts_at)
    if not ordered:
        raise ValidationError("A competition needs at least one phase.")
    if ordered[0].is_blind:
        raise ValidationError(f"{ordered[0].slug} is a blind final, so it needs a phase before it.")
    for earlier, later in itertools.pairwise(ordered):
        if earlier.is_blind and later.is_blind:
            raise ValidationError(f"{later.slug} is a blind final, so the phase before must take uploads.")
        if earlier.ends_at is None or earlier.ends_at > later.starts_at:
            raise ValidationError(
                f"The phases overlap: {earlier.slug} must end by the time that {later.slug} starts, "
                f"{format_time(later.starts_at, later.competition.time_zone, 'exact')}."
            )
