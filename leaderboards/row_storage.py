"""Reads and writes many rows of a board at once. A model instance for each takes ten times as long."""

import json
import secrets
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from leaderboards.models import Row, Tally, sort_key
from scoring import board as values
from scoring.ledger import Division

PLAIN = ("table", "key", "team_id", "submission", "division", "division_label", "is_qualified")
JSON = ("order", "cells", "memory")

PIECE_ROWS = 250

Record = tuple[Any, ...]


def stored_rows(rows: QuerySet[Row]) -> list[values.Row]:
    records = list(rows.values_list(*PLAIN, *(Cast(name, TextField()) for name in JSON)))
    parsed = json.loads(f"[{','.join(f'[{each[-3]},{each[-2]},{each[-1]}]' for each in records)}]")
    return [
        values.Row(
            table=table,
            key=key,
            team=team,
            submission=submission,
            order=tuple(order),
            cells=cells,
            memory=memory,
            division=Division(division, label) if division else None,
            is_qualified=is_qualified,
        )
        for (table, key, team, submission, division, label, is_qualified, *_), (order, cells, memory) in zip(
            records, parsed, strict=True
        )
    ]


def encoded(tally: Tally, rows: Sequence[values.Row]) -> Iterable[Record]:
    """Return the rows in the form that `insert` takes. Call this outside a transaction if you can."""
    pieces = (rows[start : start + PIECE_ROWS] for start in range(0, len(rows), PIECE_ROWS))
    records = chain.from_iterable(_records(tally, piece) for piece in pieces)
    # PostgreSQL stores one piece while the next is encoded. SQLite would only hold its lock for longer.
    return records if connection.vendor == "postgresql" else list(records)


def _records(tally: Tally, rows: Sequence[values.Row]) -> list[Record]:
    key, texts = (
        tally.pk,
        iter(_each_as_json([each for row in rows for each in (row.order, row.cells, row.memory)])),
    )
    return [
        (
            key,
            sort_key(row.order),
            row.table,
            row.key,
            row.team,
            row.submission,
            *(row.division or ("", "")),
            row.is_qualified,
            next(texts),
            next(texts),
            next(texts),
        )
        for row in rows
    ]


def _each_as_json(items: Sequence[object]) -> list[str]:
    """Encode all items in one call, with a random mark between them. A call for each is much slower."""
    marked: list[object] = [mark := secrets.token_hex(12)] * (2 * len(items) - 1)
    marked[::2] = items
    return json.dumps(marked, allow_nan=False, separators=(",", ":"))[1:-1].split(f',"{mark}",')


def insert(records: Iterable[Record]) -> None:
    names = ("tally_id", "sort_key", *PLAIN, *JSON)
    target = f"{Row._meta.db_table} ({', '.join(map(connection.ops.quote_name, names))})"
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.executemany(
                f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})", list(records)
            )
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for record in records:
                copy.write_row(record)


def update_statistics() -> None:
    """Until PostgreSQL has counted a new tally's rows, it expects few, and sorts them for each page."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {Row._meta.db_table} (tally_id, {connection.ops.quote_name('table')})")
