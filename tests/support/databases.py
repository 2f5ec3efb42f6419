"""The databases that tests use: a copy of a migrated SQLite file, or PostgreSQL with Redis beside it."""

import os
from contextlib import contextmanager
from unittest import mock

import environ
import pytest
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import DEFAULT_DB_ALIAS, connections
from django.test import override_settings

from podium import data
from podium.scaled.settings import scaled
from tests.support import services
from tests.support.data_folders import data_folder
from tests.support.packages import ROOT

API_TESTS = ROOT / "tests/competitions/api"
ON_REDIS = ("CACHES", "CHANNEL_LAYERS", "PODIUM_PENDING_UPLOADS")


def pytest_generate_tests(metafunc):
    """The API's tests, every race, and the tests marked `both_databases` run on both, unless slow."""
    marker = metafunc.definition.get_closest_marker("django_db")
    is_race = marker is not None and marker.kwargs.get("transaction")
    is_listed = metafunc.definition.path.is_relative_to(API_TESTS) or metafunc.definition.get_closest_marker(
        "both_databases"
    )
    if "django_db_setup" in metafunc.fixturenames and (is_race or is_listed):
        both = ["sqlite", pytest.param("postgresql", marks=pytest.mark.services)]
        is_slow = metafunc.definition.get_closest_marker("slow")  # PostgreSQL is the stricter of the two
        metafunc.parametrize("django_db_setup", both[1:] if is_slow and not is_race else both, indirect=True)


@pytest.fixture(scope="session")
def sqlite():
    """A file, not memory, so that threads contend for it as processes do."""
    data_folder(settings.DATA)


@pytest.fixture(scope="session")
def postgresql(django_db_blocker):
    """The scaled mode's settings, for a migrated PostgreSQL database and a Redis server."""
    with services.running(with_store=False) as started:
        with mock.patch.dict(os.environ, started.environment):
            chosen = scaled(environ.Env(), settings.PODIUM_LEASE_SECONDS)
        with django_db_blocker.unblock(), _switched_to(chosen):
            data.migrate(DEFAULT_DB_ALIAS)
        yield chosen


@pytest.fixture
def django_db_setup(request, django_db_blocker):
    """Replaces pytest-django's fixture of this name, which supports one database for a whole run."""
    if getattr(request, "param", "sqlite") == "sqlite":
        request.getfixturevalue("sqlite")
        with django_db_blocker.unblock(), connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute("DELETE FROM sqlite_sequence")  # ids start at 1, whichever test came before
        yield
    else:
        with _switched_to(request.getfixturevalue("postgresql")):
            assert connections[DEFAULT_DB_ALIAS].vendor == "postgresql"
            yield


@contextmanager
def _switched_to(chosen):
    """Django cannot override DATABASES. Threads that start meanwhile connect by the patched settings."""
    usual = connections[DEFAULT_DB_ALIAS]
    with (
        mock.patch.dict(connections.settings, connections.configure_settings(chosen["DATABASES"])),
        override_settings(**{name: chosen[name] for name in ON_REDIS}),
    ):
        connections[DEFAULT_DB_ALIAS] = other = connections.create_connection(DEFAULT_DB_ALIAS)
        ContentType.objects.clear_cache()
        try:
            yield
        finally:
            other.close()
            connections[DEFAULT_DB_ALIAS] = usual
            ContentType.objects.clear_cache()
