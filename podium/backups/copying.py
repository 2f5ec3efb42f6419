"""Copying all rows from one database to another, exactly as they are."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Model

from podium import data

ALIAS = "backup"
BATCH_SIZE = 2000


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """Create or migrate the SQLite database at `path`, and yield an alias for it. Raises SetupError."""
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: data.sqlite(path)})
    connections.settings[ALIAS] = configured[DEFAULT_DB_ALIAS]
    try:
        data.migrate(ALIAS)
        yield ALIAS
    finally:
        connections[ALIAS].close()
        del connections[ALIAS], connections.settings[ALIAS]


def snapshot(path: Path) -> None:
    """Write a consistent copy of the server's database to `path`, without blocking writers."""
    live = connections[DEFAULT_DB_ALIAS]
    if live.vendor == "sqlite":
        with live.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
        return
    with attached(path) as target, transaction.atomic(), live.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy(DEFAULT_DB_ALIAS, target)


def copy(source: str, target: str) -> None:
    """Replace all rows of the target database with the source's rows, in one transaction."""
    models, connection = apps.get_models(include_auto_created=True), connections[target]
    tables = [model for model in models if not model._meta.proxy]

    names = [model._meta.db_table for model in tables]
    with transaction.atomic(target), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), names, allow_cascade=True):
            cursor.execute(statement)
        for model in tables:
            _copy_table(model, source, target)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _copy_table(model: type[Model], source: str, target: str) -> None:
    """Copy a table with raw SQL, because saving a model would reset its timestamps."""
    fields, connection = model._meta.concrete_fields, connections[target]
    quote = connection.ops.quote_name
    columns, marks = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    prepared = (
        [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]
        for row in rows.iterator(BATCH_SIZE)
    )
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"
    with connection.cursor() as cursor:
        while batch := list(itertools.islice(prepared, BATCH_SIZE)):
            cursor.executemany(insert, batch)
