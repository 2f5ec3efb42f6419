"""The record from which every board can be recomputed. Nothing in it is ever edited or deleted."""

from typing import Any, NoReturn, Self

from django.conf import settings
from django.db import models
from django.db.models import Q

from competitions.models.choices import choices_of
from competitions.models.competition import Competition, Phase
from competitions.models.run import Run
from competitions.models.submission import Submission
from competitions.models.team import Team
from scoring import ledger
from scoring.values import Status


class Ledger(models.Model):
    """A competition's lock and counters. Numbers come from here, since ids do not follow commit order."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True)
    records = models.PositiveIntegerField(default=0)
    submissions = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Ledger of {self.competition}"

    @classmethod
    def lock(cls, competition_id: int) -> Self:
        """Hold the competition until the transaction ends. On SQLite, beginning one already locks it all."""
        return cls.objects.select_for_update().get_or_create(competition_id=competition_id)[0]

    def next_record(self) -> int:
        self.records += 1
        self.save(update_fields=["records"])
        return self.records

    def next_submission(self) -> int:
        self.submissions += 1
        self.save(update_fields=["submissions"])
        return self.submissions


def _refuse() -> NoReturn:
    raise TypeError("The ledger is append-only. Add a ruling instead.")


class AppendOnly(models.QuerySet[Any]):
    def update(self, **changes: Any) -> NoReturn:
        _refuse()

    def delete(self) -> NoReturn:
        _refuse()


class Record(models.Model):
    competition = models.ForeignKey(Competition, models.PROTECT, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    recorded_at = models.DateTimeField(auto_now_add=True)

    objects = AppendOnly.as_manager()

    class Meta:
        abstract = True
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["competition", "number"], name="podium_%(class)s_number")
        ]

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(**options)

    def delete(self, *arguments: Any, **options: Any) -> NoReturn:
        _refuse()


class Result(Record):
    """A run that counts, or one that an entry failed, with all that is needed to play it again."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="results")
    run = models.OneToOneField(Run, models.PROTECT, related_name="result")
    status = models.CharField(max_length=16, choices=choices_of(Status))
    problem = models.SlugField(db_index=False)
    challenge = models.CharField(max_length=64)
    challenge_version = models.CharField(max_length=64)
    settings = models.JSONField()
    seeds = models.JSONField()
    seats = models.JSONField(help_text="For each: team, submission, digest and metrics.")

    def __str__(self) -> str:
        numbers = ", ".join(str(seat["submission"]) for seat in self.seats)
        return f"Submission {numbers} in {self.competition.slug} (record {self.number})"

    def as_value(self) -> ledger.Result:
        seats = (ledger.Performance(seat["team"], seat["submission"], seat["metrics"]) for seat in self.seats)
        return ledger.Result(self.number, self.problem, tuple(seats))


class Ruling(Record):
    action = models.CharField(max_length=16, choices=choices_of(ledger.Action))
    result = models.ForeignKey(Result, models.PROTECT, null=True, blank=True, related_name="rulings")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="rulings")
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, blank=True, related_name="rulings")
    reason = models.CharField(max_length=500)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta(Record.Meta):
        abstract = False
        constraints = [
            *Record.Meta.constraints,
            models.CheckConstraint(
                condition=Q(action__in=["void", "restore"], result__isnull=False, team=None)
                | Q(action__in=["disqualify", "reinstate"], team__isnull=False, result=None)
                | Q(action__in=["approve", "reject"], result=None, team=None),
                name="podium_ruling_subject",
                violation_error_message="Name only a result to void or restore, and otherwise only a team.",
            ),
        ]

    def __str__(self) -> str:
        return f"Ruling {self.number}"

    def as_value(self) -> ledger.Ruling:
        result = self.result.number if self.result else None
        return ledger.Ruling(self.number, ledger.Action(self.action), result, self.team_id)
