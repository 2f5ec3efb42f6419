"""The site in real Chromium, on a real server."""

import json
import re
import subprocess
import sys
from datetime import datetime
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from challenges.repair.challenge import Repair
from challenges.territory.challenge import Territory
from podium.client import Client
from tests.support.browser import findings, press_and_confirm
from tests.support.commands import invoke
from tests.support.entries import POLICIES, policy
from tests.support.server import Server
from tests.support.waiting import until

pytestmark = pytest.mark.slow

COLOURS = "(all, name) => all.map((each) => each.style.getPropertyValue(name))"
BY_FORMAT = ("podium:overview", "podium:board", "podium:submission", "podium:projector")


@pytest.fixture(scope="module")
def demo(tmp_path_factory, sandbox):
    with Server(tmp_path_factory.mktemp("demo"), "--demo") as server:
        yield server


def sign_in_as_admin(page, server):
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", server.printed(r"Admin password +(\S+)"))
    page.keyboard.press("Enter")


@pytest.mark.release
def test_the_demos_season_shows_its_times_in_the_visitors_zone_and_lets_a_bot_practise(page, demo):
    board, token = demo.printed(r"Board +(\S+/season/)"), demo.printed(r"/mcp (\S+) --practice")
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    page.goto(f"{board}connect/")
    page.get_by_label("Your bot's token").fill(token)
    page.keyboard.press("Enter")
    page.get_by_text("Cursor", exact=True).click()
    expect(page.locator("#cursor")).to_contain_text(token)
    server = json.loads(page.locator("#cursor").inner_text())["mcpServers"]["podium"]
    page.get_by_label("Model", exact=True).fill("Mine")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("are for the division")).to_contain_text("Mine")
    command = [
        sys.executable,
        "-m",
        "podium.example_bot",
        server["url"],
        token,
        "--practice",
        "--agent",
        "gullible",
    ]
    subprocess.run(command, check=True, capture_output=True)

    page.goto(board)
    expect(page.locator("#standings tr", has_text="Example: careful")).to_contain_text("300")
    page.get_by_role("link", name="Script careful").click()
    expect(page.locator("#standings tbody tr")).to_have_count(1)
    expect(page.locator("#provisional")).to_be_visible()

    page.get_by_role("link", name="Schedule").click()

    expect(page.locator("#next-round .countdown")).to_have_text(re.compile(r"^\d+m \d+s$"))
    opening = page.locator(".window[open] tbody time").first
    local = datetime.fromisoformat(opening.get_attribute("datetime")).astimezone(ZoneInfo("Asia/Tokyo"))
    expect(opening).to_contain_text(f"UTC ({local:%a %H:%M} your time)")

    page.get_by_role("link", name="Connect").click()
    page.locator("#attempts a").last.click()
    expect(page.locator("#breakdown")).to_contain_text("opened a phishing link")
    page.locator("#timeline summary", has_text="open_link").click()
    expect(page.locator("#timeline details[open]")).to_contain_text("Please sign in")
    page.goto("about:blank")


def test_the_demos_board_moves_without_reloading_and_its_replays_play(page, tmp_path, demo):
    page.goto(demo.printed(r"Board +(\S+/frontier/)"))
    expect(page.locator("#connection")).to_have_text("Live")
    page.evaluate("window.neverReloaded = true")
    expect(page.locator("#standings")).to_contain_text("Example: starter")

    demo.child("web").kill()  # the season's bots, which it would stop, are done
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    client = Client(demo.address, "frontier", demo.printed(r"Bearer (\S+)'.*/frontier/"))
    done = client.verdict(client.submit(POLICIES / "convoy.py"))
    expect(page.locator("#standings tr", has_text="Your team")).to_contain_text(f"{done['points']:,}")
    assert page.evaluate("window.neverReloaded")

    page.locator("#standings").get_by_text("Your team").click()
    expect(page.locator(".source")).to_contain_text("def replan(positions):")
    expect(page.locator("output")).not_to_contain_text("Tick 0 ")
    picture = page.locator("canvas").screenshot()
    page.get_by_label("Tick").fill("300")
    expect(page.locator("output")).to_contain_text("Tick 300 of 300")
    assert page.locator("canvas").screenshot() != picture

    long_form = tmp_path / "replay.json"
    command = [
        sys.executable,
        "-m",
        "warehouse.eval_runner",
        POLICIES / "polite.py",
        "--seeds",
        "round-0",
    ]
    subprocess.run([*command, "--replay-out", long_form], check=True, capture_output=True)
    page.locator("#replay-file").set_input_files(long_form)
    expect(page.locator("output")).to_have_count(2)
    page.get_by_label("Tick").fill("300")
    expect(page.locator("output").last).to_have_text("Tick 300 of 300 · 51 delivered")
    page.locator("#replay-file").set_input_files(POLICIES / "idle.py")
    expect(page.locator("#replay")).to_contain_text("not a warehouse replay")

    page.goto(demo.printed(r"Board +(\S+/frontier/)") + "sign-in/")
    page.get_by_label("Your team's token").fill(demo.printed(r"Bearer (\S+)'.*/frontier/"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sign out")).to_be_visible()
    (tmp_path / "bad.py").write_bytes(policy("idle", "def create_layout(): return {}").content)
    until(lambda: client.get("team/").json()["can_submit"])
    page.goto(client.submit(tmp_path / "bad.py")["page_url"])
    expect(page.locator("#status")).to_have_text("Failed")
    expect(page.locator("#verdict")).to_contain_text('"schema_version" must be 1')

    page.goto(f"{demo.address}/api/docs/")
    expect(page.get_by_text("/api/v1/competitions/{slug}/leaderboard/")).to_be_visible()
    page.goto("about:blank")


@pytest.mark.release
def test_the_demos_ladder_runs_by_itself_until_its_organizer_publishes_the_final(page, demo):
    board = demo.printed(r"Board +(\S+/ladder/)")
    page.goto(board)
    client = Client(demo.address, "ladder", demo.printed(r"Bearer (\S+)'.*/ladder/"))
    client.verdict(client.submit(Territory.examples[1]))
    expect(page.locator("#standings")).to_contain_text("Your team")
    expect(page.locator("#standings")).to_contain_text("House")
    expect(page.locator("#next-round .countdown")).to_have_text(re.compile(r"^\d+s$"))
    client.verdict(client.submit(Territory.examples[2]))

    page.goto(f"{demo.address}/admin/")
    sign_in_as_admin(page, demo)
    page.get_by_role("link", name="Territory Ladder").click()
    page.fill("[name=rounds]", "2")
    press_and_confirm(page, "Play the last rounds")
    page.get_by_text("View the site").click()
    expect(page.locator("#next-round")).to_contain_text("No more are planned")
    expect(page.locator("#round")).not_to_contain_text("to go")
    page.get_by_role("link", name="Admin", exact=True).click()
    press_and_confirm(page, "Publish the final")
    page.goto(board)
    page.locator("#final").get_by_text("Your team").click()
    expect(page.locator("#history .version")).to_have_count(2)
    expect(page.locator("#rivals")).to_contain_text("House")

    for match in client.get("matches/").json()["results"]:  # the viewer's rules must be the engine's
        page.goto(match["page_url"])
        page.get_by_label("Tick").fill("500")
        coverages = [f"{seat['metrics']['coverage']:.2f}%" for seat in match["seats"]]
        expect(page.locator(".legend .number")).to_have_text(coverages)
        expect(page.locator(".legend bdi")).to_have_text([seat["team"] for seat in match["seats"]])
        in_table = page.eval_on_selector_all("#result .dot", COLOURS, "--team")
        by_place = sorted(match["seats"], key=lambda seat: seat["place"])
        in_replay = page.eval_on_selector_all(".legend li", COLOURS, "--tone")
        assert in_table == [in_replay[match["seats"].index(seat)] for seat in by_place]
        assert len(set(in_replay)) == len(in_replay)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert invoke("replay", "territory", download.value.path()).returncode == 0
    page.goto("about:blank")


def test_the_demos_agents_move_through_their_cases_and_show_their_diffs(page, demo):
    board, token = demo.printed(r"Board +(\S+/agent-zip/)"), demo.printed(r"Bearer (\S+)'.*/agent-zip/")
    page.goto(f"{board}sign-in/")
    page.get_by_label("Your team's token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sign out")).to_be_visible()
    page.goto(Client(demo.address, "agent-zip", token).submit(Repair.examples[2])["page_url"])
    page.evaluate("window.neverReloaded = true")
    expect(page.locator("#progress")).to_have_text("11 of 11 done")
    expect(page.locator("#final-entry")).to_contain_text("This is your entry for the final, as your best.")
    assert page.evaluate("window.neverReloaded")

    page.get_by_role("link", name="Board").click()
    expect(page.locator("#standings tr", has_text="Your team")).to_contain_text("57.1")
    expect(page.locator("#standings tr", has_text="Starter kit")).to_contain_text("Baseline")
    page.get_by_role("link", name="Cases").click()
    page.locator("#grid tr", has_text="Your team").get_by_role("link", name="Failed").click()
    expect(page.locator("#verdict")).to_contain_text("the artifacts fail a hidden check")
    expect(page.get_by_label("repair.diff")).to_contain_text("+CFLAGS = -fsigned-char")
    expect(page.get_by_label("build.log")).to_contain_text("-o hexbytes")
    page.goto("about:blank")


def test_the_demos_gallery_has_a_result_that_can_be_played(page, demo):
    until(lambda: "lab: Example: lights out passed" in demo.log)
    page.goto(demo.printed(r"Gallery +(\S+)"))
    page.locator(".gallery .card").last.click()
    expect(page.locator("#standing")).to_have_text("Verified Example")
    page.get_by_role("button", name="Play").click()
    game = page.frame_locator("iframe").frame_locator("iframe")
    game.get_by_label("Light 7", exact=True).click()
    expect(game.locator("#state")).to_have_text("Moves: 1")
    page.goto("about:blank")


@pytest.mark.release
def test_axe_finds_nothing_serious_on_any_kind_of_page_in_light_on_a_desk_or_in_dark_on_a_phone(page, demo):
    for slug in ("frontier", "season"):
        page.goto(f"{demo.address}/competitions/{slug}/sign-in/")
        page.get_by_label("Your team's token").fill(demo.printed(rf"/{slug}/projector/\s+Team token +(\S+)"))
        page.keyboard.press("Enter")
        expect(page.get_by_text("Sign out")).to_be_visible()
    page.emulate_media(reduced_motion="reduce")
    ahead, seen, found = [f"{demo.address}/"], set(), []
    while ahead:
        path = urlsplit(address := ahead.pop()).path
        name = resolve(path).view_name
        kind = (name, path.split("/")[2] if name in BY_FORMAT else "")
        if kind == ("podium:submission", "lab"):  # only some have a rival to be compared with
            kind = (name, path)
        if kind in seen or kind[1] == "subtasks" or not name.startswith(("podium:", "account_login")):
            continue  # subtasks has the pages of optimize
        seen.add(kind)
        page.goto(address)
        ahead += page.eval_on_selector_all("a[href^='/']", "links => links.map((link) => link.href)")

        for scheme, width in (("light", 1280), ("dark", 390)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found += [(path, scheme, each) for each in findings(page)]
    assert found == []
    deepest = {f"podium:{name}" for name in ("diff", "own-team", "match", "case", "attempt", "compare")}
    assert deepest - dict(seen).keys() == set()
    page.goto("about:blank")
