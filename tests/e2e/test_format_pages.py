"""The other formats' pages in real Chromium: each says what state things are in, and what comes next."""

import pytest
from playwright.sync_api import expect

from competitions.models import Team
from formats.season.models import Window
from tests.support.contest import deliver_cases, shouting
from tests.support.lab import bundle

pytestmark = pytest.mark.slow


@pytest.mark.release
def test_a_season_says_when_a_bot_may_play_and_when_it_is_over(site, page, season):
    bot = season.play()
    season.team("Late")
    Team.objects.filter(name="Late").update(created_at=season.round().opens_at)
    site.open(f"{season.site}connect/", season.browser("Late"))
    expect(page.locator("#phase")).to_contain_text("Window 1 closes in")
    expect(page.locator("#season-state")).to_contain_text("It can play from window 2")
    assert "registered during window 1" in season.call("ck_status", "Late")["notice"]

    site.open(bot.attempt.get_absolute_url(), season.browser())
    expect(page.locator("#attempt")).to_contain_text("when the wave closes")
    season.go(season.round().results_at)
    row = page.locator("#timeline summary").first
    assert "▸" in row.evaluate("row => getComputedStyle(row, '::before').content")

    season.go(Window.objects.last().closes_at)
    site.open(f"{season.site}overview/")
    expect(page.locator("#phase")).to_contain_text("Closed")
    expect(page.locator("main")).not_to_contain_text("pick a wave")
    site.open("/admin/desk/season/", season.organizer)
    expect(page.locator("#next-step")).to_contain_text("End the phase")


def test_a_lab_says_why_a_claim_cannot_be_verified_and_a_visitor_reports_it(site, page, lab):
    claim = lab.play(bundle(reproducibility__status="untested"))
    site.open(claim.get_absolute_url())
    expect(page.locator("#unverifiable")).to_contain_text("This claim can never be verified.")
    page.get_by_text("Report this claim").click()
    page.get_by_label("What is wrong with it?").fill("The screenshot is of another clock.")
    site.press("Send the report")
    for path in ("", "submissions/"):
        site.open(lab.site + path)
        expect(page.locator("tbody")).to_contain_text("clock-face")

    site.open("/admin/desk/lab/", lab.organizer)
    page.get_by_role("link", name="Claims that visitors have reported").click()
    page.locator("#reported").get_by_role("link").click()
    expect(page.locator("#reports")).to_contain_text("another clock")
    page.get_by_role("link", name="List yourself as a maintainer").click()
    site.press("Save")
    site.open(claim.get_absolute_url())
    site.press("Mark as dealt with")
    expect(page.locator("#reports")).to_have_count(0)

    site.press("Dispute")  # with no note
    expect(page.get_by_role("alert")).to_contain_text("Write a note")
    page.problems.clear()  # the browser logs the refusal's status
    page.goto(page.url)
    page.get_by_label("A note").fill("\n".join(["x" * 49] * 10)[:498])
    site.press("Dispute")
    expect(page.locator("#standing")).to_contain_text("Disputed")


def test_an_agent_that_passes_no_case_is_not_called_a_success(site, page, contest):
    for team, passes in (("Red", False), ("Blue", True)):
        contest.submit(shouting(), team)
        deliver_cases(lambda run, passes=passes: passes)
    site.open(f"{contest.site}submissions/")
    expect(page.locator("tbody .badge")).to_have_text(["Scored", "No case passed"])
    site.open(f"{contest.site}submissions/1/")
    expect(page.locator("#status")).to_have_text("No case passed")


def test_a_teams_own_ladder_page_marks_the_version_in_play_and_lists_its_matches(site, page, ladder):
    ladder.enter(Red=50)
    ladder.play_round()
    ladder.enter(Red=60)
    site.open(f"{ladder.site}team/", ladder.browser())
    expect(page.locator("#history li").first).to_contain_text("In play")
    expect(page.get_by_text("In play", exact=True)).to_have_count(1)
    expect(page.locator("#matches tbody tr")).to_have_count(1)
