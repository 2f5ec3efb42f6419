import gc
import os
import shutil
from functools import partial

import pytest
from django.core.cache import cache
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from podium import collector
from sandboxing import backends
from sandboxing.contract import SandboxFailure
from tests.support import docker_engine as engine
from tests.support import packages
from tests.support.contest import Contest
from tests.support.event import Event, Preset
from tests.support.lab import Laboratory
from tests.support.ladder import Ladder
from tests.support.needs import missing
from tests.support.provider import Provider
from tests.support.season import Season
from tests.support.server import podium

settings.register_profile("podium", derandomize=True, deadline=None, database=None)
settings.load_profile("podium")
expect.set_options(timeout=120_000)  # a page may wait for real runs


@pytest.fixture(scope="session")
def sandbox():
    try:
        return backends.choose("bubblewrap")
    except SandboxFailure as failure:
        missing(str(failure))


@pytest.fixture(scope="session")
def docker_engine():
    """The address of an engine that this run starts, with the sandbox's image built by the real command."""
    with engine.running() as address:
        built = podium("sandbox", "build", env={**os.environ, "DOCKER_HOST": address})
        assert built.returncode == 0, built.stderr
        yield address


@pytest.fixture
def docker(docker_engine, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", docker_engine)
    return backends.choose("docker")


@pytest.fixture(params=["bubblewrap", "docker"])
def backend(request):
    return request.getfixturevalue("docker" if request.param == "docker" else "sandbox")


@pytest.fixture
def make_event(db, sandbox):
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


@pytest.fixture(scope="session")
def installed_examples(tmp_path_factory):
    """By name, the folder into which pip has installed each."""
    folders = {name: tmp_path_factory.mktemp(name) for name in ("guess", "papersseum", "prediction")}
    for name, folder in folders.items():
        packages.pip("install", "--target", folder, packages.ROOT / "examples" / name)
    return folders


@pytest.fixture
def prediction(make_event, installed_examples, monkeypatch):
    """Makes a competition of the example's preset, with any changes."""
    packages.restart(monkeypatch, installed_examples["prediction"])
    return partial(Preset, "prediction")


@pytest.fixture
def page():
    """A page in real Chromium. The test fails if it logs an error, or asks another host for anything."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        missing("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page()
        page.problems = problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
        yield page
        browser.close()
    assert problems == []


@pytest.fixture
def provider():
    with Provider() as server:
        yield server
        server.shutdown()


def pytest_collection_finish():
    collector.tune()
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Files with whole servers take longest, so they go first: the two processes then end together."""
    items.sort(key=lambda item: (item.path.parent.name != "scaled", item.path.parent.name != "podium"))
