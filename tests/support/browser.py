"""Real Chromium."""

import os
import shutil
import socket
import threading
from unittest import mock

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from podium.server.sockets import Sockets
from tests.support.needs import missing
from tests.support.waiting import PATIENCE_SECONDS

# The headless shell is the same engine without the browser's own interface, which takes much CPU time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

AXE = Axe().axe_script
FINDINGS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], iframes: false });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    const wide = document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : [];
    return [...serious.map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`), ...wide];
}"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright's event loop runs, Django takes all code for async."""
    chromium = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not chromium:
        missing("Chromium is not on PATH.")
    with sync_playwright() as playwright, mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"):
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


@pytest.fixture
def site(page, transactional_db):
    """The web process in a thread, on the test's database and clock.

    No worker runs, so the test calls `work` itself.
    """
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config("podium.asgi:application", lifespan="off", log_config=None, ws=Sockets)
    server = uvicorn.Server(config)
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    yield Site(page, f"http://127.0.0.1:{listener.getsockname()[1]}")
    page.goto("about:blank")
    server.should_exit = True
    thread.join()


class Site:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, path, client=None):
        """Go to a page, with the session of a Django test client if one is given."""
        for name, cookie in client.cookies.items() if client else ():
            self.page.context.add_cookies([{"name": name, "value": cookie.value, "url": self.address}])
        self.page.goto(self.address + path)

    def press(self, name):
        """Press a button that leads to another page."""
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name, exact=True).click()


def findings(page):
    """What axe finds serious on the page, and whether the page is wider than the screen."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    return page.evaluate(FINDINGS)


def press_and_confirm(page, name, confirmation=None):
    page.get_by_role("button", name=name, exact=True).click()
    with page.expect_navigation():
        page.locator("#confirmation").get_by_role("button", name=confirmation or name).click()
