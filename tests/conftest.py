import os
import shutil

import pytest
from django.core.cache import cache
from hypothesis import settings
from playwright.sync_api import sync_playwright

from sandboxing import backends
from sandboxing.contract import SandboxFailure
from tests import engine
from tests.event import Event
from tests.needs import missing
from tests.provider import Provider
from tests.server import podium

settings.register_profile("podium", derandomize=True, deadline=None, database=None)
settings.load_profile("podium")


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
        local = ("http://127.0.0.1:", "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
        yield page
        browser.close()
    assert problems == []


@pytest.fixture
def provider():
    with Provider() as server:
        yield server
        server.shutdown()
