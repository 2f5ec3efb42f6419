"""The site in real Chromium, on a real server."""

import subprocess
import sys

from playwright.sync_api import expect

from podium.client import Client
from tests.entries import POLICIES, policy
from tests.server import Server

expect.set_options(timeout=60_000)


def test_the_demos_board_moves_without_reloading_and_its_replays_play(page, tmp_path, sandbox):
    with Server(tmp_path, "--demo") as server:
        page.goto(server.printed(r"Board +(\S+)"))
        expect(page.locator("#connection")).to_have_text("Live")
        page.evaluate("window.neverReloaded = true")
        expect(page.locator("#standings")).to_contain_text("Example: starter")

        client = Client(server.address, "frontier", server.printed(r"Team token +(\S+)"))
        done = client.verdict(client.submit(POLICIES / "convoy.py"))
        expect(page.locator("#standings tr", has_text="Your team")).to_contain_text(f"{done['points']:,}")

        server.child("web").kill()
        expect(page.locator("#connection")).to_have_text("Reconnecting")
        expect(page.locator("#standings")).to_contain_text("Example: one way")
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
        expect(page.locator("output")).not_to_contain_text("Tick 300 ")
        page.get_by_label("Tick").fill("300")
        expect(page.locator("output")).to_have_text("Tick 300 of 300 · 51 delivered")
        page.locator("#replay-file").set_input_files(POLICIES / "idle.py")
        expect(page.locator("#replay")).to_contain_text("not a warehouse replay")

        page.goto(f"{server.address}/api/docs/")
        expect(page.get_by_text("/api/v1/competitions/{slug}/leaderboard/")).to_be_visible()
        page.goto("about:blank")


def test_an_organizer_makes_a_competition_and_a_team_that_then_competes(page, tmp_path, sandbox):
    with Server(tmp_path) as server:
        page.goto(server.address)
        page.get_by_text("make one in the admin").click()
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", server.printed(r"Admin password +(\S+)"))
        page.keyboard.press("Enter")
        page.locator("#id_title").press_sequentially("Spring Cup")
        page.click("[name=_save]")
        page.fill("[name=phases-0-seeds]", "round-0\nround-1\nround-2")
        page.click("[name=_continue]")
        page.get_by_text("Add a team").click()
        page.fill("#id_name", "Ñandú")
        page.click("[name=_save]")
        token = page.locator(".token").inner_text()

        page.context.clear_cookies()
        page.goto(f"{server.address}/competitions/spring-cup/sign-in/")
        page.get_by_label("Your team's token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Sign out")).to_be_visible()

        client = Client(server.address, "spring-cup", token)
        (tmp_path / "bad.py").write_bytes(policy("idle", "def create_layout(): return {}").content)
        page.goto(client.submit(tmp_path / "bad.py")["page_url"])
        expect(page.locator("#verdict")).to_contain_text('"schema_version" must be 1')

        page.goto(client.submit(POLICIES / "convoy.py")["page_url"])
        expect(page.locator(".figures")).to_contain_text("801")
        page.get_by_label("Tick").fill("300")
        expect(page.locator("output")).to_have_text("Tick 300 of 300 · 253 delivered")
