"""Real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import missing
from tests.support.waiting import PATIENCE_SECONDS

# The headless shell is the same engine without the browser's own interface, which takes much CPU time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright's event loop runs, Django refuses to query."""
    chromium = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not chromium:
        missing("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield (
            browser := playwright.chromium.launch(
                executable_path=chromium, args=["--disable-quic", "--disable-gpu"]
            )
        )
        browser.close()


@pytest.fixture
def page(browser):
    """The test fails if the page logs an error, or asks another host for anything."""
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.problems = problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    local = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    for context in browser.contexts:
        context.close()
    assert problems == []
