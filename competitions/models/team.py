"""Teams and their tokens."""

import secrets
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from competitions.compiled_queries import related
from competitions.models.competition import Competition
from competitions.models.phase import Phase
from competitions.teams.names import TAKEN, TeamNames, plain_text
from scoring.ledger import Action, disqualified

_UNRANKED = models.Q(is_house=True) | models.Q(is_baseline=True) | models.Q(is_guest=True)


def new_invitation() -> str:
    return secrets.token_hex(12)


class Division(models.Model):
    """A group of teams, such as students, by which any board can be filtered."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="divisions")
    title = models.CharField(max_length=60)
    slug = models.SlugField(help_text="Its name in URLs.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "slug"], name="podium_division_slug")]

    def __str__(self) -> str:
        return self.title


class Team(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=80)
    affiliation = models.CharField(max_length=200, blank=True, help_text="Only organizers see it.")
    people = models.TextField(blank=True, help_text="One person per line. Only organizers see it.")
    invitation = models.CharField(max_length=24, unique=True, default=new_invitation, editable=False)
    is_pending = models.BooleanField("awaits approval", default=False, editable=False)
    extra_entries = models.PositiveIntegerField(
        default=0, help_text="Each lets one entry past the cooldown, the failure limit or the daily limit."
    )
    next_parent = models.PositiveIntegerField(
        null=True, editable=False, help_text="The number of the submission that its next upload builds on."
    )
    created_at = models.DateTimeField("registered", default=timezone.now)
    is_author = models.BooleanField("wrote a challenge", default=False, help_text="Then it cannot enter.")
    is_house = models.BooleanField(default=False, editable=False, help_text="A house bot of the challenge.")
    is_baseline = models.BooleanField(default=False, editable=False, help_text="The organizer's own.")
    is_guest = models.BooleanField(
        "guest", default=False, help_text="It is on the board for comparison, and takes no place or record."
    )
    divisions = models.ManyToManyField(Division, blank=True, related_name="teams")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="+")

    UNRANKED = _UNRANKED
    ENTRANTS = models.Q(is_house=False, is_baseline=False, merged_into=None)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["competition"], condition=_UNRANKED, name="podium_team_unranked")]
        constraints = [
            models.UniqueConstraint(
                "competition",
                Lower("name"),
                condition=models.Q(is_house=False),
                name="podium_team_name",
                violation_error_message=TAKEN,
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} (house)" if self.is_house else self.name

    def get_absolute_url(self) -> str:
        return reverse("podium:team", args=[self.competition.slug, self.pk])

    def clean(self) -> None:
        """Check a new or changed name. A team whose name is older than a rule must stay editable."""
        if self.pk and Team.objects.filter(pk=self.pk, name=self.name).exists():
            return
        self.name = plain_text(self.name)
        others = Team.objects.filter(competition=self.competition_id or 0).exclude(pk=self.pk)
        if objection := TeamNames(map(str, others.only("name", "is_house"))).objection_to(self.name):
            raise ValidationError({"name": objection})

    @property
    def is_ranked(self) -> bool:
        return not (self.is_house or self.is_baseline or self.is_guest)

    def invitation_path(self) -> str:
        return reverse("podium:invitation", args=[self.invitation])

    def is_disqualified(self, phase: Phase | None = None) -> bool:
        """Return whether the team is disqualified in the phase, or else overall. Prefetch `rulings` first."""
        applying = (each for each in related(self.rulings) if each.phase_id in (None, phase and phase.pk))
        return self.pk in disqualified(value for ruling in applying for value in ruling.as_values())

    def warnings(self) -> list[str]:
        return [ruling.reason for ruling in self.rulings.filter(action=Action.WARN)]

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """Also check the name constraint, which Django would skip because no form has `is_house`."""
        super().validate_constraints(set(exclude or ()) - {"is_house"})


class Token(models.Model):
    """A team's token, stored as its SHA-256. It is 256 random bits, so a slow hash would add nothing."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=80, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    is_play_only = models.BooleanField(default=False, help_text="It can only make a remote agent's calls.")

    # Any other token could get round its limits by making a new token, or by inviting its holder.
    MANAGES_TEAM = models.Q(expires_at=None, is_play_only=False)

    def __str__(self) -> str:
        return f"Token of {self.team}"

    @property
    def has_expired(self) -> bool:
        return bool(self.expires_at and self.expires_at <= timezone.now())
