"""A whole event in real Chromium, on a real server, with nothing but the admin."""

import csv
import re

import pytest
from playwright.sync_api import expect

from competitions.plugins.registry import PRESETS
from podium.client import Client
from tests.support.browser import press_and_confirm
from tests.support.commands import invoke
from tests.support.entries import POLICIES, policy
from tests.support.server import Server

pytestmark = pytest.mark.slow

ROSTER = (
    "Spring teams;;\r\n\r\nTEAM;Member;E-mail\r\nÑandú;Ana;ana@example.org\r\n=1+1;Bo;\r\n<script>;Cy;\r\n"
)


def tab(page, name):
    page.get_by_role("navigation", name="Competition").get_by_role("link", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def act_on(page, row, action):
    page.locator("tr", has_text=row).get_by_role("checkbox").check()
    page.locator("select[name=action]").select_option(action)
    page.locator("button[name=index]").click()


def downloaded(page, link, folder):
    with page.expect_download() as download:
        link.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    with Server(tmp_path_factory.mktemp("organizing")) as server:
        yield server


def sign_in(page, server):
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", server.printed(r"Admin password +(\S+)"))
    page.keyboard.press("Enter")


def create_draft(page, preset):
    page.get_by_label("Start from").select_option(preset)
    page.get_by_label("Title").fill(f"{preset} cup")
    page.get_by_label("Time zone").select_option("Asia/Taipei")
    press(page, "Create")
    expect(page.locator("#checklist")).to_contain_text(re.compile("reference runs succeeded|solver gets"))
    page.get_by_role("link", name="Competitions").click()
    expect(page.locator(".card", has_text=f"{preset} cup")).to_contain_text("Draft")


@pytest.mark.release
def test_an_organizer_runs_an_event_from_nothing_to_its_archive(page, server, tmp_path):
    page.goto(server.address)
    page.get_by_text("make one in the admin").click()
    sign_in(page, server)
    create_draft(page, "frontier")
    page.get_by_text("frontier cup").click()

    tab(page, "Settings")
    page.get_by_role("link", name="Phases").click()
    page.get_by_label("Cooldown seconds").first.fill("0")
    page.get_by_label("Hidden seeds").first.fill("round-0\nround-1\nround-2")
    page.get_by_role("link", name="Pages").click()
    page.get_by_text("Add another Page").click()
    page.locator("[name=pages-0-title]").press_sequentially("Venue")
    page.fill("[name=pages-0-text]", "Lunch is in **the hall**.")
    page.click("[name=_save]")
    tab(page, "Teams")
    page.get_by_role("link", name="Import a roster").click()
    (roster := tmp_path / "roster.csv").write_bytes(ROSTER.encode("cp1252"))
    page.locator("[type=file]").set_input_files(roster)
    press(page, "Preview")
    expect(page.locator("#counts")).to_contain_text("New teams: 3")
    page.get_by_role("button", name="Import").dblclick(delay=10)
    expect(page.locator(".token-cards h2")).to_have_text(["Ñandú", "=1+1", "<script>"])
    first, second, third = (
        Client(server.address, "frontier-cup", each) for each in page.locator(".token").all_inner_texts()
    )
    tab(page, "Checklist")
    press_and_confirm(page, "Open and start now", "Open the competition")
    expect(page.locator("#workers")).to_contain_text("on bubblewrap")

    public = page.context.browser.new_page()
    public.goto(f"{server.address}/competitions/frontier-cup/")
    expect(public.get_by_role("link", name="Venue")).to_have_attribute("href", re.compile("/pages/venue/"))
    teams = public.locator("#standings tbody th")
    assert first.verdict(first.submit(POLICIES / "polite.py"))["score"] == 132
    (broken := tmp_path / "broken.py").write_bytes(policy("idle", "def create_layout(): return {}").content)
    third.submit(broken)
    expect(page.locator("#failures")).to_contain_text("Submission 2 by <script>")
    expect(teams).to_have_text(["Ñandú"])
    tab(page, "Messages")
    page.get_by_label("Announcement").fill("The board <b>freezes</b> now.")
    press_and_confirm(page, "Announce")
    expect(public.locator("#news")).to_contain_text("The board <b>freezes</b> now.")

    tab(page, "Control room")
    press_and_confirm(page, "Freeze the board")
    expect(public.locator("#veil")).to_be_visible()
    assert second.verdict(second.submit(POLICIES / "convoy.py"))["score"] == 801
    third.verdict(third.submit(POLICIES / "convoy.py"))

    tab(page, "Settings")
    page.get_by_role("link", name="Problems").click()
    page.get_by_label("Ticks", exact=True).fill("150")
    page.click("[name=_save]")
    tab(page, "Control room")
    page.get_by_role("link", name="Results of an outdated version").click()
    page.get_by_label("Reason").fill("The games were too long.")
    press(page, "Play them again")
    expect(page.locator("#results")).to_contain_text("Results that differ: 3")
    score = page.locator("#results tr", has_text="=1+1").locator("ins").inner_text()
    press_and_confirm(page, "Apply")

    tab(page, "Teams")
    act_on(page, "<script>", "disqualify")
    page.get_by_label("Reason").fill("Copied a hidden entry.")
    press(page, "Disqualify")
    expect(teams).to_have_text(["Ñandú"])
    tab(page, "Control room")
    press_and_confirm(page, "End the phase now")
    press_and_confirm(page, "Reveal the board")
    expect(teams).to_have_text(["=1+1", "Ñandú"])

    tab(page, "Standings")
    standings = downloaded(page, page.locator("#standings").get_by_role("link", name="CSV"), tmp_path)
    best = next(csv.DictReader(standings.read_text("utf-8-sig").splitlines()))
    assert (best["rank"], best["team"], best["score"]) == ("1", "'=1+1", score)
    tab(page, "Afterwards")
    press_and_confirm(page, "Reveal the seeds")
    press_and_confirm(page, "Make the archive")
    archive = downloaded(page, page.get_by_role("link", name="Download the archive"), tmp_path)
    tab(page, "Audit log")
    expect(page.locator("#audit")).to_contain_text("Ticks: 300 → 150")
    page.goto("about:blank")
    verified = invoke("verify", archive)
    assert (verified.returncode, "Results played again: 3. All agree." in verified.stdout) == (0, True)


@pytest.mark.release
def test_every_other_format_makes_a_draft_that_passes_its_checklist(page, server):
    page.goto(f"{server.address}/admin/")
    sign_in(page, server)
    for preset in sorted(
        set(PRESETS.names()) - {"frontier", "icpc", "optimize"}
    ):  # those are set up as subtasks is
        page.get_by_role("link", name="New competition").click()
        create_draft(page, preset)
