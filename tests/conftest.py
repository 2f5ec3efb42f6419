import gc
import math
from functools import partial
from ipaddress import ip_network

import pytest
from django.core.cache import cache
from hypothesis import settings

from competitions import tasks
from competitions.judging import shares
from podium import gc_tuning
from podium.mail_settings import mail_settings
from tests.support import constant_entries, packages
from tests.support.contest import Contest
from tests.support.event import Event, Preset
from tests.support.http_servers import in_background
from tests.support.lab import Laboratory
from tests.support.ladder import Ladder
from tests.support.ml import Predicting
from tests.support.programs import Programs
from tests.support.provider import Provider
from tests.support.receivers import Receiver, smtp_server
from tests.support.season import Season
from tests.support.tournament import Cup

pytest_plugins = ["tests.support.browser", "tests.support.databases", "tests.support.sandboxes"]

settings.register_profile("podium", derandomize=True, deadline=None, database=None)
settings.load_profile("podium")


@pytest.fixture
def make_event(db, sandbox, monkeypatch):
    monkeypatch.setattr(tasks, "sandbox", lambda: sandbox)  # tests/e2e has the worker's self-test
    monkeypatch.setattr(shares, "DUE_SECONDS", math.inf)  # or the order of runs would depend on speed
    monkeypatch.setattr(tasks, "shares", shares.Shares())
    constant_entries.skip_sandbox(monkeypatch)
    cache.clear()  # the upload throttle's counts
    return Event


@pytest.fixture
def event(make_event):
    return make_event()


@pytest.fixture
def golf(make_event):
    """A bounty of a point for each stroke below 100."""
    bounty = {"plugin": "frontier-bounty", "settings": {"curve": "linear"}}
    return make_event(challenge="golf", scoring=bounty)


@pytest.fixture
def make_ladder(make_event):
    return Ladder


@pytest.fixture
def ladder(make_ladder):
    return make_ladder()


@pytest.fixture
def make_cup(make_event):
    return Cup


@pytest.fixture
def make_season(make_event, time_machine):
    return partial(Season, time_machine)


@pytest.fixture
def season(make_season):
    return make_season()


@pytest.fixture
def make_contest(make_event):
    return Contest


@pytest.fixture
def contest(make_contest):
    return make_contest()


@pytest.fixture
def make_lab(make_event):
    return Laboratory


@pytest.fixture
def lab(make_lab):
    return make_lab()


@pytest.fixture
def make_programs(make_event):
    return Programs


@pytest.fixture
def predicting(make_event):
    return Predicting()


@pytest.fixture(scope="session")
def installed_examples(tmp_path_factory):
    """By name, a folder in which each is installed."""
    return {name: packages.example(tmp_path_factory.mktemp(name), name) for name in packages.EXAMPLES}


@pytest.fixture
def prediction(make_event, installed_examples, monkeypatch):
    """Makes a competition of the example's preset, with any changes."""
    packages.restart(monkeypatch, installed_examples["prediction"])
    return partial(Preset, "prediction")


@pytest.fixture
def provider():
    with in_background(Provider()) as server:
        yield server


@pytest.fixture
def mailbox(settings):
    """The server sends mail, to a real SMTP server."""
    with smtp_server() as box:
        for name, value in mail_settings(box.url, settings.PODIUM_URL).items():
            setattr(settings, name, value)
        yield box


@pytest.fixture
def receiver(settings):
    settings.PODIUM_WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    with in_background(Receiver()) as server:
        yield server
        server.gate.set()


def pytest_collection_finish():
    gc_tuning.tune()
    gc.freeze()
