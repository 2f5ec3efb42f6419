"""The ledger, from which every board can be recomputed. Ledger items are never edited or deleted."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.db.models.functions import Cast

from competitions.compiled_queries import compiled
from competitions.models.batch import Batch
from competitions.models.choices import choices_of
from competitions.models.competition import Competition
from competitions.models.extension_bases import RulingTarget
from competitions.models.phase import Phase
from competitions.models.run import Run
from competitions.models.submission import Submission
from competitions.models.team import Team
from scoring import ledger
from scoring.values import Status


class Ledger(models.Model):
    """A competition's lock and counters. Numbers come from here, since ids do not follow commit order."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True)
    length = models.PositiveIntegerField(default=0, db_column="records")
    submissions = models.PositiveIntegerField(default=0)
    matches = models.PositiveIntegerField(default=0)
    messages = models.PositiveIntegerField(default=0, help_text="Goes up when any message changes.")

    def __str__(self) -> str:
        return f"Ledger of {self.competition}"

    @classmethod
    def lock(cls, competition_id: int) -> "Ledger":
        """Lock the competition until the transaction ends. On SQLite, any transaction locks everything."""
        if found := _locked(competition_id):
            return found[0]
        return cls.objects.select_for_update().get_or_create(competition_id=competition_id)[0]

    def next_number(self) -> int:
        self.length += 1
        self.save(update_fields=["length"])
        return self.length

    def next_submission(self) -> int:
        self.submissions += 1
        self.save(update_fields=["submissions"])
        return self.submissions

    def next_matches(self, count: int) -> range:
        if count:
            self.matches += count
            self.save(update_fields=["matches"])
        return range(self.matches - count + 1, self.matches + 1)


@compiled
def _locked(competition: int) -> models.QuerySet[Ledger]:
    return Ledger.objects.select_for_update().filter(competition=competition)


def _refuse() -> NoReturn:
    raise TypeError("The ledger is append-only. Add a ruling instead.")


class AppendOnly(models.QuerySet[Any]):
    def update(self, **changes: Any) -> NoReturn:
        _refuse()

    def delete(self) -> NoReturn:
        _refuse()


class LedgerItem(models.Model):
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


class Result(LedgerItem):
    """A run that counts, or that an entry failed, with everything needed to play it again."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="results")
    run = models.OneToOneField(
        Run, models.PROTECT, null=True, related_name="result", help_text="A run keeps its first result."
    )
    replaces = models.PositiveIntegerField(null=True, blank=True, help_text="The result that it replaces.")
    entered_at = models.DateTimeField()
    match = models.PositiveIntegerField(null=True, blank=True)
    stage = models.CharField(max_length=80, blank=True)
    window = models.PositiveIntegerField(null=True, blank=True)
    input_type = models.ForeignKey(
        ContentType, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    input_id = models.BigIntegerField(null=True, blank=True)
    input = GenericForeignKey("input_type", "input_id")
    is_final = models.BooleanField(default=False, help_text="It counts only in the final.")
    is_blind = models.BooleanField(default=False, help_text="Its phase is a blind final.")
    status = models.CharField(max_length=16, choices=choices_of(Status))
    problem = models.SlugField(db_index=False)
    challenge = models.CharField(max_length=64)
    challenge_version = models.CharField(max_length=64)
    settings = models.JSONField()
    kind_settings = models.JSONField()
    runtime_digest = models.CharField(max_length=128, blank=True, help_text="Of the packages or the image.")
    resources_digest = models.CharField(max_length=64, blank=True, help_text="That of its problem.")
    seeds = models.JSONField()
    seats = models.JSONField(help_text="For each: team, submission, digest, division, subject and metrics.")

    class Meta(LedgerItem.Meta):
        abstract = False
        indexes = [
            models.Index(
                fields=["phase", "match"], condition=Q(match__isnull=False), name="podium_result_match"
            )
        ]

    def __str__(self) -> str:
        subject = f"Match {self.match}" if self.match else f"Submission {self.seats[0]['submission']}"
        subject = self.run.title if self.window and self.run else subject
        subject = f"{subject}, case {self.input}," if self.input_id else subject
        return f"{subject} in {self.competition.slug} (ledger item {self.number})"

    @property
    def place(self) -> int:
        return self.replaces or self.number

    @property
    def is_void(self) -> bool:
        """Return whether the last ruling on this result voids it. Prefetch `rulings` first."""
        return [ruling.action for ruling in self.rulings.all()][-1:] == [ledger.Action.VOID]

    def as_value(self) -> ledger.Result:
        """Return the result for the scoring. A failure has no seats, so it only displaces an old result."""
        [value] = _as_values([(self.seats, [None, *(getattr(self, name) for name in _VALUE_FIELDS)])])
        return value


_VALUE_FIELDS = (
    *("status", "number", "replaces", "problem", "match", "window"),
    *("input_id", "is_final", "is_blind", "entered_at", "stage"),
)


def result_values(results: models.QuerySet[Result]) -> list[ledger.Result]:
    """Return `as_value()` of each result. It is several times faster than making model instances."""
    records = list(results.values_list(Cast("seats", models.TextField()), *_VALUE_FIELDS))
    seats = json.loads(f"[{','.join([record[0] for record in records])}]")
    return list(_as_values(zip(seats, records, strict=True)))


def _as_values(results: Iterable[tuple[list[dict[str, Any]], Sequence[Any]]]) -> Iterator[ledger.Result]:
    succeeded = Status.SUCCEEDED.value
    for seats, (
        _,
        status,
        number,
        replaces,
        problem,
        match,
        window,
        case,
        final,
        blind,
        at,
        stage,
    ) in results:
        performances = [
            ledger.Performance(
                seat["team"],
                seat["submission"],
                seat["metrics"],
                seat["division"] and ledger.Division(*seat["division"]),
                seat["digest"],
                seat["subject"],
                False,
                seat.get("cases", {}),
            )
            for seat in (seats if status == succeeded else ())
        ]
        yield ledger.Result(
            replaces or number,
            problem,
            tuple(performances),
            match,
            window,
            bool(case),
            final,
            blind,
            at.timestamp(),
            stage,
        )


NO_CHANGE = "That would change nothing, because it is already in that state."
VERBS = {
    "void": "Voided",
    "restore": "Restored",
    "disqualify": "Disqualified",
    "reinstate": "Reinstated",
    "warn": "Warned",
    "merge": "Merged",
    "approve": "Approved",
    "reject": "Rejected",
    "rejudge": "Applied",
    "attest": "Verified",
    "dispute": "Disputed",
    "settle": "Settled the dispute of",
    "withdraw": "Withdrew",
    "show": "Showed",
    "hide": "Hid",
}


def _names_only(subject: str) -> Q:
    names = ("result", "target_id", "team", "submission", "batch")
    return Q(**{f"{name}__isnull": name != subject for name in names})


class Ruling(LedgerItem):
    action = models.CharField(max_length=16, choices=choices_of(ledger.Action))
    result = models.ForeignKey(
        Result,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="rulings",
        limit_choices_to={"run__isnull": False},
    )
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, blank=True, related_name="rulings")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="rulings")
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, blank=True, related_name="rulings")
    target_type = models.ForeignKey(
        ContentType, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    target_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    target = GenericForeignKey("target_type", "target_id")  # a `RulingTarget`
    phase = models.ForeignKey(
        Phase,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="For a ruling on a team: the phase that it applies to. Empty means all phases.",
    )
    reason = models.CharField(max_length=500)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="Empty for an entrant.",
    )
    digest = models.CharField(max_length=64, blank=True, help_text="The digest of the reviewed claim.")

    class Meta(LedgerItem.Meta):
        abstract = False
        constraints = [
            *LedgerItem.Meta.constraints,
            models.CheckConstraint(
                condition=Q(action__in=["void", "restore"], phase=None)
                & (_names_only("result") | _names_only("target_id"))
                | Q(action="rejudge", phase=None) & _names_only("batch")
                | Q(action__in=["disqualify", "reinstate", "warn"]) & _names_only("team")
                | Q(action="merge", phase=None) & _names_only("team")
                | Q(action__in=["approve", "reject"], phase=None) & _names_only("submission")
                | Q(action__in=[each.value for each in ledger.CLAIM_ACTIONS], phase=None)
                & _names_only("submission")
                & ~Q(digest=""),
                name="podium_ruling_subject",
            ),
            models.CheckConstraint(
                condition=Q(action="withdraw", author=None) | ~Q(action="withdraw") & Q(author__isnull=False),
                name="podium_ruling_author",
            ),
        ]

    def __str__(self) -> str:
        return f"Ruling {self.number}"

    @property
    def subject(self) -> object:
        return self.result or self.target or self.team or self.submission or self.batch

    @property
    def is_hidden(self) -> bool:
        """Whether the ruling is about a hidden entry. The public board must not react to such a ruling."""
        results = [self.result] if self.result else self.target.results() if self.target else ()
        if results:
            return all(
                each.phase.hides(each.entered_at) or (each.run and each.run.is_hidden) for each in results
            )
        return bool(self.submission and self.submission.phase.hides(self.submission.submitted_at))

    @property
    def verb(self) -> str:
        return VERBS.get(self.action, self.action.capitalize())

    @property
    def subject_name(self) -> str:
        """The subject as the object of a sentence, such as "submission 12 by Red"."""
        if self.team and self.action == ledger.Action.MERGE:
            return f"{self.team} into {self.team.merged_into}"
        if self.team:
            return f"{self.team} in {self.phase}" if self.phase else str(self.team)
        if self.submission:
            return f"submission {self.submission.number} by {self.submission.team}"
        if self.result and (run := self.result.run):
            name = run.title.lower()
            name = f"{name} by {run.submission.team}" if run.submission and not run.match else name
            return f"{name} on {run.input}" if run.input else name
        return str(self.subject)

    def summary(self) -> str:
        return f"{self.verb} {self.subject_name}.{f' Reason: {self.reason}' if self.reason else ''}"

    def clean(self) -> None:
        if self.action in (*ledger.CLAIM_ACTIONS, ""):  # no form makes these
            return
        named = [name for name in ("result", "target", "team", "phase") if getattr(self, name)]
        if self.action in (ledger.Action.VOID, ledger.Action.RESTORE):
            if named not in (["result"], ["target"]):
                raise ValidationError("Choose one thing to void or restore, with no team and no phase.")
            target = self.target or (self.result and self.result.run and self.result.run.cause)
            own = Ruling.objects.filter(result=self.result)
            last = target.last_ruling() if isinstance(target, RulingTarget) else own.last()
            if self.action == (last.action if last else ledger.Action.RESTORE):
                raise ValidationError(NO_CHANGE)
        elif not self.team or named not in (["team"], ["team", "phase"]):
            raise ValidationError("Name only a team, and perhaps a phase, for that.")
        elif self.team.is_house:
            raise ValidationError({"team": "A house bot is part of the challenge, and cannot be ruled on."})
        elif self.phase and self.phase.competition_id != self.team.competition_id:
            raise ValidationError({"phase": "The phase and the team are in different competitions."})
        elif self.action != ledger.Action.WARN:
            phases = [self.phase] if self.phase else [None, *self.team.competition.phases.all()]
            if {*map(self.team.is_disqualified, phases)} == {self.action == ledger.Action.DISQUALIFY}:
                raise ValidationError(NO_CHANGE)

    def as_values(self) -> list[ledger.Ruling]:
        """Return the ruling for the scoring. A ruling on a target becomes one for each of its results."""
        results: list[int | None] = [self.result.place if self.result else None]
        if self.target:
            results = list(self.target.results().values_list("number", flat=True))
        submission = self.submission.number if self.submission else None
        action = ledger.Action(self.action)
        into = self.team.merged_into_id if action is ledger.Action.MERGE and self.team else None
        return [ledger.Ruling(self.number, action, each, self.team_id, submission, into) for each in results]
