"""Stored boards: a cache that is computed from the ledger. Deleting it loses no result."""

import struct
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache
from typing import Self

from django.db import models
from django.db.models import Q, Subquery
from django.utils import timezone

from competitions.models import Phase, Team
from scoring import board as values
from scoring.contract import HISTORY
from scoring.ledger import Division

KEEP_RETIRED = timedelta(seconds=30)  # a request that began before the swap may still read its rows


class Board(models.Model):
    phase = models.OneToOneField(Phase, models.CASCADE, primary_key=True, related_name="board")
    version = models.PositiveBigIntegerField(
        default=0, help_text="Goes up with every change to what is shown."
    )
    recounts = models.PositiveIntegerField(default=0, help_text="How often hidden runs were revealed.")
    core_version = models.PositiveSmallIntegerField(default=1, help_text="Of Podium's rules for counting.")
    scoring_version = models.CharField(max_length=64, blank=True)
    rank_changes = models.JSONField(null=True, help_text="From upgrades, until the organizer has seen them.")

    def __str__(self) -> str:
        return f"Board of {self.phase}"


class Tallies(models.QuerySet["Tally"]):
    def current(self, phase: Phase | int, *, is_public: bool = True) -> Self:
        return self.filter(
            board_id=phase.pk if isinstance(phase, Phase) else phase,
            is_public=is_public,
            state=Tally.State.CURRENT,
        )

    def retire(self) -> None:
        self.update(state=Tally.State.RETIRED, due_at=timezone.now() + KEEP_RETIRED)


class Tally(models.Model):
    """One stored copy of a board's rows. A phase that hides results has a second one, for organizers."""

    class State(models.TextChoices):
        DRAFT = "draft"  # it is being built, and nobody reads it
        CURRENT = "current"
        RETIRED = "retired"  # it waits to be deleted

    board = models.ForeignKey(Board, models.CASCADE, related_name="tallies")
    is_public = models.BooleanField(default=True, help_text="It leaves out hidden results.")
    state = models.CharField(max_length=16, choices=State, default=State.CURRENT)
    due_at = models.DateTimeField(
        null=True, help_text="For a draft, when its lease ends. If retired, when to delete it."
    )
    counted = models.PositiveIntegerField(default=0, help_text="The ledger is included up to this number.")
    last_place = models.JSONField(
        default=list, help_text="Where the last result counted stands in the order."
    )
    method = models.CharField(
        max_length=64, blank=True, help_text="A digest of the scoring and its settings."
    )
    hidden_from = models.DateTimeField(null=True, help_text="It counts no entry from this time on.")
    summary = models.JSONField(default=dict)
    sizes = models.JSONField(default=dict, help_text="How many rows each table has.")
    has_divisions = models.BooleanField(default=False, help_text="Some row has a division.")
    is_stale = models.BooleanField(default=False, help_text="The scoring failed, so results are missing.")
    is_updating = models.BooleanField(default=False, help_text="It is out of date until a draft replaces it.")

    objects = Tallies.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["board", "is_public"], condition=Q(state="current"), name="podium_tally_current"
            )
        ]

    def __str__(self) -> str:
        return f"Tally {self.pk}"

    @property
    def is_exact(self) -> bool:
        return not (self.is_stale or self.is_updating)


class Rows(models.QuerySet["Row"]):
    def public(self, phase: Phase | int) -> Self:
        """Select the rows of the board that the public sees."""
        return self.filter(tally=Subquery(Tally.objects.current(phase).values("pk")))


class Row(models.Model):
    # The database does not check these two keys, because that would double the time to store a board.
    tally = models.ForeignKey(Tally, models.CASCADE, related_name="rows", db_index=False, db_constraint=False)
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    table = models.CharField(max_length=64)
    key = models.BigIntegerField()
    submission = models.PositiveIntegerField()
    order = models.JSONField()
    sort_key = models.BinaryField()
    cells = models.JSONField()
    memory = models.JSONField()
    division = models.CharField(max_length=255, blank=True)
    division_label = models.TextField(blank=True)
    is_qualified = models.BooleanField(default=False)

    objects = Rows.as_manager()

    class Meta:
        ordering = ["sort_key", "key"]
        indexes = [
            models.Index(fields=["tally", "table", "sort_key", "key"], name="podium_row_order"),
            models.Index(
                fields=["tally", "team", "table", "sort_key", "key"],
                condition=Q(table=HISTORY),
                name="podium_row_history",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["tally", "table", "key"], name="podium_row_key")]

    def __str__(self) -> str:
        return f"{self.table} {self.key}"

    def as_value(self) -> values.Row:
        return values.Row(
            table=self.table,
            key=self.key,
            team=self.team_id,
            submission=self.submission,
            order=tuple(self.order),
            cells=self.cells,
            memory=self.memory,
            division=Division(self.division, self.division_label) if self.division else None,
            is_qualified=self.is_qualified,
        )


def sort_key(order: Iterable[float]) -> bytes:
    """Encode numbers as bytes that sort in the same order, so that one index serves every scoring."""
    return b"".join(map(_sortable, order))


@lru_cache(4096)
def _sortable(number: float) -> bytes:
    bits = int.from_bytes(struct.pack(">d", number + 0.0))  # adding 0.0 turns -0.0 into 0.0
    return (bits ^ (2**64 - 1 if number < 0 else 2**63)).to_bytes(8)
