"""Makes the manual's pictures from a real demo server: `./run screenshots`. It needs Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from challenges.contracts.submission_kind import Entry
from challenges.warehouse.challenge import Warehouse
from podium.client import Client

IMAGES = Path(__file__).with_name("images")
BROWSERS = ("chromium", "chromium-headless-shell", "google-chrome")
PODIUM = Path(sys.executable).with_name("podium")
# Each is an example with one edit, and says which submission it builds on, or leaves that to be inferred.
VARIATIONS = {
    "Example: bolder": ("one_way", "HESITATION = 0.2", "HESITATION = 0.1", []),
    "Example: warier": ("one_way", "HESITATION = 0.2", "HESITATION = 0.35", [2]),
    "Example: copy": ("planner", '"""', '"""A copy. ', []),
    "Your team": ("planner", '"""', '"""Where we start. ', [4]),
}


@contextmanager
def demo(data: str) -> Iterator[tuple[str, str]]:
    """Its address and the token of "Your team", once the warehouse's examples are all in."""
    command = [str(PODIUM), "serve", "--demo", "--port", "0", "--data", data]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONUNBUFFERED": "1"}
    ) as server:
        try:
            printed = ""
            for line in server.stdout or ():
                if "frontier: Example: planner" in (printed := printed + line):
                    break
            found = re.search(r"(http\S+)/competitions/frontier/projector/\s+Team token +(\S+)", printed)
            if not found:
                sys.exit(f"The demo did not start.\n{printed}")
            yield found[1], found[2]
        finally:
            server.send_signal(signal.SIGINT)


def vary(address: str, data: str, own_token: str) -> None:
    examples = {path.stem: path.read_text() for path in Warehouse.examples}
    for team, (example, old, new, parents) in VARIATIONS.items():
        add = [str(PODIUM), "competition", "add-team", "frontier", team, "--data", data]
        token = own_token if team == "Your team" else subprocess.check_output(add, text=True).strip()
        client = Client(address, "frontier", token)
        entry = Entry("entry.py", examples[example].replace(old, new, 1).encode())
        client.verdict(client.send(entry, based_on=parents))


def opened(browser: Browser, address: str, size: tuple[int, int], *, is_dark: bool = False) -> Page:
    page = browser.new_page(
        viewport={"width": size[0], "height": size[1]}, color_scheme="dark" if is_dark else "light"
    )
    page.goto(address, wait_until="networkidle")
    return page


def take(browser: Browser, site: str, token: str) -> None:
    page = opened(browser, f"{site}sign-in/", (1200, 800))
    page.get_by_label("Your team's token").fill(token)
    page.keyboard.press("Enter")
    page.wait_for_url("**/team/", wait_until="networkidle")
    page.screenshot(path=IMAGES / "team.png")

    opened(browser, f"{site}overview/", (1200, 800)).screenshot(path=IMAGES / "overview.png")
    opened(browser, f"{site}lineage/", (1200, 800)).screenshot(path=IMAGES / "lineage.png")
    page = opened(browser, f"{site}submissions/4/diff/?with=2#tick=150&heat=true", (1200, 800))
    page.locator("#replay").screenshot(path=IMAGES / "viewer.png")
    page = opened(browser, f"{site}projector/", (1600, 900), is_dark=True)
    time.sleep(8)  # for the robots to spread out
    page.screenshot(path=IMAGES / "projector.png")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    if not (chromium := next(filter(None, map(shutil.which, BROWSERS)), None)):
        sys.exit("Chromium is not on PATH.")
    with (
        tempfile.TemporaryDirectory() as data,
        demo(data) as (address, token),
        sync_playwright() as playwright,
    ):
        vary(address, data, token)
        take(playwright.chromium.launch(executable_path=chromium), f"{address}/competitions/frontier/", token)
    print(f"The pictures are in {IMAGES}.")


if __name__ == "__main__":
    main()
