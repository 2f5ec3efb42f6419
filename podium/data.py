"""The data folder, which holds all that a server stores, and starting Django on it."""

import atexit
import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

from podium import gc_tuning

DEFAULT = "podium-data"
DATABASE = "podium.sqlite3"
SECRET_KEY = "secret-key"
MIGRATION_LOCK = 0x706F6469756D


class SetupError(Exception):
    """The server cannot start as asked. The text says what to do."""


def is_scaled() -> bool:
    return bool(os.environ.get("DATABASE_URL"))


def exists(path: Path | None = None) -> bool:
    """Return whether there is a database in `path`, which defaults to the configured data folder."""
    return is_scaled() or Path(path or folder_path(), DATABASE).expanduser().exists()


def folder_path() -> Path:
    return Path(os.environ.get("PODIUM_DATA") or DEFAULT)


def sqlite(path: Path) -> dict[str, Any]:
    # IMMEDIATE makes writers queue at the start of a transaction, and not fail in the middle of it.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20}
    options["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}


def folder() -> Path:
    path = folder_path().expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_scaled():  # the folder holds only a cache
            return path
        # An existing folder may be readable by others, so make each item in it private.
        for name in ("files", "broker"):
            (path / name).mkdir(mode=0o700, exist_ok=True)
        if not (path / DATABASE).exists():
            (path / DATABASE).touch(mode=0o600)
    except OSError as error:
        raise SetupError(f"Cannot use {path} as the data folder: {error.strerror}.") from None
    return path


@contextmanager
def locked(name: str, *, wait: bool) -> Iterator[None]:
    """Hold a file lock in the data folder. Without `wait`, raises BlockingIOError if the lock is taken."""
    try:
        file = (folder() / f"{name}.lock").open("w")
    except OSError as error:
        raise SetupError(f"Cannot write to the data folder {folder()}: {error.strerror}.") from None
    with file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def secret_key() -> str:
    path = folder() / SECRET_KEY
    with locked("secret-key", wait=True):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def start_django() -> None:
    import django
    from django.db import connections

    gc_tuning.tune()
    os.environ["DJANGO_SETTINGS_MODULE"] = "podium.settings"
    try:
        django.setup()
    except ValueError as error:
        raise SetupError(f"A PODIUM_* variable has a value that cannot be used: {error}.") from error
    atexit.register(connections.close_all)  # SQLite then leaves all its data in one file


def prepare(data: Path | None, *, may_migrate: bool = True) -> None:
    """Start Django on the given or configured data folder, and create or upgrade its database."""
    from django.db import OperationalError, connection

    if data:
        os.environ["PODIUM_DATA"] = str(data)
    os.environ["PODIUM_DATA"] = str(folder())  # absolute, for the processes that this one starts
    os.environ.setdefault("PODIUM_CACHE", str(folder() / "cache"))
    start_django()
    try:
        with locked("migrate", wait=True), connection.cursor() as cursor:
            if is_scaled():  # other machines may be starting too
                cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            migrate(connection.alias, may_migrate)
            if may_migrate:
                from leaderboards import refreshing

                refreshing.recount_outdated()
    except OperationalError as error:
        raise SetupError(f"Cannot use the database: {' '.join(str(error).split())}") from None
    finally:
        connection.close()


def migrate(alias: str, may_migrate: bool = True) -> None:
    from django.core.management import call_command
    from django.db import connections
    from django.db.migrations.executor import MigrationExecutor

    loader = (executor := MigrationExecutor(connections[alias])).loader
    unknown = loader.applied_migrations.keys() - loader.disk_migrations
    if any(app.startswith("podium") and app in loader.migrated_apps for app, _ in unknown):
        raise SetupError("The data is from a later version of Podium. Upgrade this one.")
    if may_migrate:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
    elif executor.migration_plan(loader.graph.leaf_nodes()):
        raise SetupError("The database is empty or out of date. Start this version's server on it first.")
    _refuse_data_of_missing_apps(
        executor.connection, tuple(app for app, _ in executor.recorder.applied_migrations())
    )


def _refuse_data_of_missing_apps(connection: Any, known_apps: tuple[str, ...]) -> None:
    """Without its extension, such data would be left out of backups, and would block deletions."""
    tables = connection.introspection
    with connection.cursor() as cursor:
        for table in sorted(set(tables.table_names(cursor)) - set(tables.django_table_names())):
            any_row = f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1"
            if table.startswith(known_apps) and cursor.execute(any_row).fetchone():
                raise SetupError(
                    f"The table {table} has data, so its extension must be installed and enabled."
                )


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    start_django()
    execute_from_command_line(["podium manage", *arguments])


def networks(variable: str) -> list[IPv4Network | IPv6Network]:
    """Return the networks that an environment variable lists. Raises SetupError."""
    try:
        return [
            ip_network(each, strict=False) for each in os.environ.get(variable, "").replace(",", " ").split()
        ]
    except ValueError as error:
        raise SetupError(f"{variable} must list networks such as 10.0.0.0/8: {error}.") from None
