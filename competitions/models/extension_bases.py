"""Abstract models for an extension's objects that runs and rulings refer to, by generic relations."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.apps import apps
from django.contrib.contenttypes.fields import GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import DEFAULT_DB_ALIAS, models
from django.db.models import Q

from challenges.contracts.submission_kind import Entry
from competitions.models.phase import Phase

if TYPE_CHECKING:
    from competitions.models.ledger import Result, Ruling


class ProtectedRelation(GenericRelation):
    """A generic relation that acts like `on_delete=PROTECT`. Django's GenericRelation cascades."""

    def bulk_related_objects(self, objs: Any, using: str = DEFAULT_DB_ALIAS) -> Any:
        if related := super().bulk_related_objects(objs, using):
            raise models.ProtectedError("The ledger refers to these objects.", set(related))
        return related


class RunCause(models.Model):
    """Something that queues runs, such as a round. Those runs need an outcome, whatever an entry does."""

    is_public: ClassVar[bool] = False
    """Whether the seeds and the number of its runs may be shown at once."""

    supplies_entry: ClassVar[bool] = False
    """Whether `entry` and `window_number` are used."""

    runs: Any = ProtectedRelation(
        "podium_competitions.Run", "cause_id", "cause_type", related_query_name="%(class)s"
    )

    class Meta:
        abstract = True

    def entry(self) -> Entry:
        """Return the entry to play in place of the submission's file. The public archive includes it."""
        raise NotImplementedError

    def window_number(self) -> int | None:
        """Return what the scoring gets as `Result.window`."""
        return None


class RunInput(models.Model):
    """Data that a run is played on, such as a case. It is stored as a file, and never changes."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="%(class)ss", db_index=False)
    split = models.CharField(max_length=16)
    name = models.CharField(max_length=80)
    digest = models.CharField("SHA-256", max_length=64)
    is_withdrawn = models.BooleanField("withdrawn", default=False, help_text="Its results no longer count.")
    runs = GenericRelation(
        "podium_competitions.Run", "input_id", "input_type", related_query_name="%(class)s"
    )

    class Meta:
        abstract = True

    def replacement(self) -> Self:
        """Return the input to use in a rejudge, once this one is withdrawn."""
        others = type(self)._default_manager.filter(phase=self.phase_id, split=self.split, is_withdrawn=False)
        return others.first() or self


def on_withdrawn_input() -> Q:
    """Select the runs or results whose input is withdrawn."""
    selected = Q(pk__in=[])
    for model in (each for each in apps.get_models() if issubclass(each, RunInput)):
        withdrawn = model._default_manager.filter(is_withdrawn=True).values("pk")
        selected |= Q(input_type=ContentType.objects.get_for_model(model), input_id__in=withdrawn)
    return selected


class RulingTarget(models.Model):
    """Something that a ruling can void or restore, with all of its results."""

    rulings: Any = ProtectedRelation("podium_competitions.Ruling", "target_id", "target_type")

    class Meta:
        abstract = True

    def competition_key(self) -> int:
        """Return the id of its competition."""
        raise NotImplementedError

    def results(self) -> "models.QuerySet[Result]":
        """Return its results so far."""
        raise NotImplementedError

    def last_ruling(self) -> "Ruling | None":
        """Return the ruling in force. Raise ValidationError if it cannot be ruled on now."""
        return self.rulings.last()  # type: ignore[no-any-return]
