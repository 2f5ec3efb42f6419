"""Stored boards: a cache that is computed from the ledger. Deleting it loses no result."""

import struct
from collections.abc import Iterable
from typing import Self

from django.db import models

from competitions.models import Phase, Team
from scoring import board as values
from scoring.ledger import Division


class Board(models.Model):
    phase = models.OneToOneField(Phase, models.CASCADE, primary_key=True, related_name="board")
    version = models.PositiveBigIntegerField(
        default=0, help_text="Goes up with every change to what is shown."
    )
    counted = models.PositiveIntegerField(default=0, help_text="The ledger is included up to this number.")
    last_place = models.JSONField(
        default=list, help_text="Where the last result counted stands in the order."
    )
    method = models.CharField(
        max_length=64, blank=True, help_text="A digest of the scoring and its settings."
    )
    core_version = models.PositiveSmallIntegerField(default=1, help_text="Of Podium's rules for counting.")
    scoring_version = models.CharField(max_length=64, blank=True)
    rank_changes = models.JSONField(null=True, help_text="From upgrades, until the organizer has seen them.")
    summary = models.JSONField(default=dict)
    sizes = models.JSONField(default=dict, help_text="How many rows each table has.")
    is_stale = models.BooleanField(default=False, help_text="The scoring failed, so results are missing.")

    def __str__(self) -> str:
        return f"Board of {self.phase}"


class Row(models.Model):
    board = models.ForeignKey(Board, models.CASCADE, related_name="rows")
    table = models.CharField(max_length=64)
    key = models.BigIntegerField()
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    submission = models.PositiveIntegerField()
    order = models.JSONField()
    sort_key = models.BinaryField()
    cells = models.JSONField()
    memory = models.JSONField()
    division = models.CharField(max_length=255, blank=True)
    division_label = models.TextField(blank=True)
    is_qualified = models.BooleanField(default=False)

    class Meta:
        ordering = ["sort_key", "key"]
        indexes = [
            models.Index(fields=["board", "table", "sort_key", "key"]),
            models.Index(fields=["team", "board", "table", "sort_key"]),
        ]
        constraints = [models.UniqueConstraint(fields=["board", "table", "key"], name="podium_row_key")]

    def __str__(self) -> str:
        return f"{self.table} {self.key}"

    @classmethod
    def of(cls, board: Board, row: values.Row) -> Self:
        return cls(
            board=board,
            table=row.table,
            key=row.key,
            team_id=row.team,
            submission=row.submission,
            order=row.order,
            sort_key=sort_key(row.order),
            cells=row.cells,
            memory=row.memory,
            division=row.division.key if row.division else "",
            division_label=row.division.label if row.division else "",
            is_qualified=row.is_qualified,
        )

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
    key = b""
    for number in order:
        bits = int.from_bytes(struct.pack(">d", number + 0.0))  # adding 0.0 turns -0.0 into 0.0
        key += (bits ^ (2**64 - 1 if number < 0 else 2**63)).to_bytes(8)
    return key
