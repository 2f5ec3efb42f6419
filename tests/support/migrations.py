"""Running the data step of a migration on the test database."""

from types import SimpleNamespace

from django.db import connection
from django.db.migrations import RunPython
from django.db.migrations.loader import MigrationLoader


def run_data_migration(name):
    """`name` is the migration's, without its number."""
    loader = MigrationLoader(None)
    [key] = (key for key in loader.disk_migrations if key[1].partition("_")[2] == name)
    for step in loader.disk_migrations[key].operations:
        if isinstance(step, RunPython):
            step.code(loader.project_state(key).apps, SimpleNamespace(connection=connection))
