"""A competition, with its problems."""

import itertools
import zoneinfo
from collections.abc import Iterable
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse

from challenges.files.cache import digest_of
from challenges.resources.provision import DatasetAudience
from competitions.compiled_queries import related
from competitions.models.choices import choices_of
from competitions.plugins.plugin_set import Choice, PluginSet, Registration, Reviewing, Stopped
from scoring.plugin import SettingsError, did_you_mean

if TYPE_CHECKING:
    from competitions.models.dataset import Dataset
    from competitions.models.phase import Phase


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
    terms = models.TextField(
        blank=True, max_length=100_000, help_text="Markdown. Each member must accept them to take part."
    )
    accent = models.CharField(
        "accent colour",
        max_length=7,
        blank=True,
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", "Give a colour such as #0b7a75.")],
        help_text="Such as #0b7a75. Pages use a darker or lighter shade where text would be hard to read.",
    )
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
    def loaded_phases(self) -> list["Phase"]:
        """The phases, read once for this instance."""
        return related(self.phases)

    @cached_property
    def plugins(self) -> PluginSet:
        """Return the configured plugins. Raises Stopped if they no longer work."""
        try:
            return self.plugins_with(related(self.problems), self.loaded_phases)
        except SettingsError as error:
            raise Stopped(error) from error

    @property
    def stoppage(self) -> Stopped | None:
        try:
            self.plugins  # noqa: B018
        except Stopped as stopped:
            return stopped
        return None

    def plugins_with(self, problems: Iterable["Problem"], phases: Iterable["Phase"] = ()) -> PluginSet:
        return PluginSet.assemble(
            problems={each.slug: Choice(plugin=each.challenge, settings=each.settings) for each in problems},
            kind=Choice(plugin=self.kind, settings=self.kind_settings),
            scoring=Choice(plugin=self.scoring, settings=self.scoring_settings),
            schedule=Choice(plugin=self.schedule, settings=self.schedule_settings),
            phases={each.slug: each.choices for each in phases},
        )

    @property
    def is_reviewed(self) -> bool:
        is_automatic = self.review == Reviewing.AUTO and bool(settings.PODIUM_REVIEW)
        return is_automatic or self.review == Reviewing.REQUIRED

    def current_phase(self, now: datetime) -> "Phase":
        """Return the paused phase, or else the last phase that has started, or else the first."""
        phases = related(self.phases)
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
