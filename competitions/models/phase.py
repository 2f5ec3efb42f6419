"""A phase of a competition, and the rules for its calendar."""

import itertools
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q

from challenges.contracts.requests import Audience
from competitions.models.choices import choices_of
from competitions.models.competition import Competition
from competitions.phases.local_times import format_time
from competitions.plugins.plugin_set import Choice, PhaseChoices, PluginSet
from competitions.submissions.cooldown_and_limits import PRACTICE_LIMIT, Allowance

MAX_ONE_YEAR = MaxValueValidator(366 * 24 * 3600)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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
    practice_limit = models.PositiveIntegerField(
        default=PRACTICE_LIMIT, help_text="The practice matches of one team in an hour. 0 turns them off."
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

    admits = models.PositiveIntegerField(
        "admits the top",
        default=0,
        help_text="Only teams of this rank or better in an earlier phase take part. 0 admits all teams.",
    )
    ranked_by = models.SlugField(
        blank=True,
        db_index=False,
        help_text="The slug of the phase whose ranks admit and seed the teams. Empty means the phase before.",
    )
    # If these are empty, the phase has its competition's.
    scoring = models.CharField(max_length=64, blank=True)
    scoring_settings = models.JSONField(default=dict, blank=True)
    schedule = models.CharField(max_length=64, blank=True)
    schedule_settings = models.JSONField(default=dict, blank=True)
    problem_settings = models.JSONField(default=dict, blank=True)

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

    @property
    def plugins(self) -> PluginSet:
        """Return the competition's plugins, with the phase's own in their place. Raises Stopped."""
        return self.competition.plugins.in_phase(self.slug)

    @property
    def choices(self) -> PhaseChoices:
        return PhaseChoices(
            scoring=Choice(plugin=self.scoring, settings=self.scoring_settings) if self.scoring else None,
            schedule=Choice(plugin=self.schedule, settings=self.schedule_settings) if self.schedule else None,
            problem_settings=self.problem_settings,
        )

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

    def ranking_phase(self) -> "Phase | None":
        """Return the earlier phase whose ranks admit and seed the teams of this phase."""
        earlier = self.competition.phases.filter(starts_at__lt=self.starts_at)
        return (earlier.filter(slug=self.ranked_by) if self.ranked_by else earlier).last()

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
    if ordered[0].admits:
        raise ValidationError(f"{ordered[0].slug} admits only the top teams, so it needs a phase before it.")
    for index, phase in enumerate(ordered):
        if phase.ranked_by not in ("", *(each.slug for each in ordered[:index])):
            raise ValidationError(
                f"{phase.slug} is ranked by {phase.ranked_by}, which is no phase before it."
            )
    for earlier, later in itertools.pairwise(ordered):
        if earlier.is_blind and later.is_blind:
            raise ValidationError(f"{later.slug} is a blind final, so the phase before must take uploads.")
        if earlier.ends_at is None or earlier.ends_at > later.starts_at:
            raise ValidationError(
                f"The phases overlap: {earlier.slug} must end by the time that {later.slug} starts, "
                f"{format_time(later.starts_at, later.competition.time_zone, 'exact')}."
            )
