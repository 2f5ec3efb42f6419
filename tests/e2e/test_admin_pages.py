"""The admin's pages in real Chromium: what they ask first, what they say afterwards, and what they keep."""

import io
import re
from datetime import timedelta

import PIL.Image
import pytest
from django.utils import timezone
from playwright.sync_api import expect

from competitions.models import Competition, Phase
from competitions.teams import messages
from tests.support.admin import ADMIN
from tests.support.browser import findings, press_and_confirm
from tests.support.entries import entry

pytestmark = pytest.mark.slow
ROOM = "/admin/desk/event/"


def test_the_control_room_asks_first_and_an_ended_phase_is_extended_from_now(site, page, event, time_machine):
    event.competition.phases.update(starts_at="2031-03-01T09:00Z", ends_at="2031-03-01T13:00Z")
    Competition.objects.update(time_zone="America/Chicago")
    time_machine.move_to("2031-03-01T10:00Z", tick=False)
    site.open(ROOM, event.organizer)
    expect(page.locator("#clock")).to_contain_text(re.compile(r"Ends in\s*(3h 0m|2h 59m)"))
    expect(page.locator("#uploads")).to_have_text("From 1 Mar 2031, 03:00 UTC-6 to 1 Mar 2031, 07:00 UTC-6.")

    site.press("End the phase now")
    expect(page.locator("#confirmation")).to_contain_text("No more entries are accepted")
    page.get_by_role("link", name="Cancel").click()
    assert (event.phase.state(timezone.now()), event.competition.audit.exists()) == ("open", False)
    press_and_confirm(page, "End the phase now")
    expect(page.get_by_text("Ended Main event. It takes no more entries.")).to_be_visible()
    expect(page.locator("#next-step")).to_contain_text("The results are final")

    page.fill("[name=minutes]", "10")
    messages.ask(event.team(), "May we go on?")
    expect(page.locator("#needs")).to_contain_text("Open questions")  # the page has refreshed
    time_machine.shift(timedelta(hours=1))
    site.press("Extend the phase")
    expect(page.locator("#confirmation")).to_contain_text("Main event ends on 1 Mar 2031, 05:10 UTC-6.")
    site.press("Extend the phase")
    expect(page.locator("#state")).to_contain_text("Open")
    page.go_back()
    expect(page.locator("#state")).to_contain_text("Open")  # and no second extension is offered


def test_a_submission_is_found_by_its_number_read_and_voided(site, page, event):
    event.play(110, "Blue")
    event.play(entry("def score(trial):\n    print('Hello', trial)\n    return 120\n"))
    site.open(f"{ADMIN}submission/?q=2", event.organizer)
    expect(page.locator("#result_list .field-points")).to_have_text(["155"])
    page.get_by_role("link", name="Submission 2").click()
    expect(page.locator(".figures")).to_have_text(re.compile(r"Score\s*120\s*Points\s*155"))
    expect(page.get_by_label("What the entry printed")).to_have_text(["Hello True", "Hello False"])
    expect(page.locator("#source")).to_contain_text("return 120")
    page.get_by_role("link", name="Submission 2: scoring").click()
    expect(page.locator(".admin-page")).to_contain_text("Red, with submission 2. Value: 120.")
    assert page.request.get(site.address + page.get_by_text("for-organizer").get_attribute("href")).ok
    expect(page.get_by_text("for-nobody")).to_have_count(0)

    page.get_by_role("link", name="submission 2", exact=True).click()
    site.press("Void")
    page.get_by_label("Reason").fill("Copied.")
    site.press("Void")
    expect(page.get_by_text("Voided submission 2 by Red. Blue now holds the record.")).to_be_visible()


def test_settings_name_an_error_on_another_tab_and_take_an_image(site, page, event, tmp_path):
    PIL.Image.new("RGB", (40, 30), "red").save(picture := io.BytesIO(), "png")
    Phase.objects.update(cooldown_seconds=1800)
    site.open(f"{ADMIN}competition/{event.competition.pk}/change/", event.organizer)
    page.get_by_role("link", name="Phases").click()
    page.get_by_label("Ends at").first.fill("2020-01-01T10:00")
    page.locator("#tabs-items").get_by_role("link", name="Images").click()
    page.get_by_text("Add another Image").click()
    file = {"name": "场地 map.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    expect(page.locator("[name=images-0-name]")).to_be_visible()
    page.locator("[name=images-0-file]").set_input_files(file)
    site.press("Save")
    expect(page.locator("#errors")).to_contain_text("Phases · Ends at: A phase must end after it starts.")

    page.locator("#errors").get_by_role("link", name="Phases").first.click()
    page.get_by_label("Ends at").first.fill("")
    page.get_by_label("Cooldown seconds").first.fill("600")
    page.locator("#tabs-items").get_by_role("link", name="General").click()
    page.get_by_label("Rules").fill("![The venue](场地-map.png)")
    site.press("Save")
    site.open(f"{ROOM}audit/")
    expect(page.locator("#audit")).to_contain_text("Cooldown: 30 min → 10 min")
    site.open(f"{event.site}rules/")
    assert page.get_by_alt_text("The venue").evaluate("image => image.naturalWidth") == 40


def test_a_half_written_answer_outlasts_a_reload_and_teams_are_found_by_typing(site, page, event, make_event):
    for team in ("Red", "Blue"):
        messages.ask(event.team(team), f"A question from {team}")
    make_event("other").team("Bluebird")
    site.open(f"{ROOM}messages/", event.account("root", "organizers"))
    Competition.objects.get(slug="other").organizers.create(user=event.competition.organizers.get().user)
    answer = page.locator(".message", has_text="from Red").get_by_label("Answer")
    answer.fill("Half of an")
    page.reload()
    expect(answer).to_have_value("Half of an")

    assert page.locator("#id_team option").count() == 1
    page.get_by_label("Announcement").fill("Come to the desk.")
    page.locator(".select2").click()
    page.keyboard.type("Blu")
    expect(page.locator(".select2-results__option")).to_have_text(["Blue"])
    page.locator(".select2-results__option").click()
    site.press("Announce")
    expect(page.get_by_text("Announced to Blue: Come to the desk.")).to_be_visible()
    expect(page.get_by_label("Announcement")).to_have_value("")
    expect(answer).to_have_value("Half of an")


def test_a_chinese_title_gives_a_slug_and_a_draft_that_starts_in_the_future(
    site, page, make_event, admin_client
):
    for slug in ("chun-ji-sai", "chun-ji-sai-2"):
        site.open(f"{ADMIN}competition/add/", admin_client)
        page.get_by_label("Title").fill("春季赛")
        site.press("Create")
        assert page.url.endswith(f"/desk/{slug}/checklist/")
    assert not Phase.objects.filter(starts_at__lt=timezone.now() + timedelta(hours=22)).exists()


def test_axe_finds_nothing_serious_in_the_admins_own_pages(site, page, event):
    submission = event.play(110)
    messages.ask(event.team(), "When is lunch?")
    event.press("", "freeze_board")
    paths = [
        f"{ROOM}{name}" for name in ("", "checklist/", "messages/", "standings/", "afterwards/", "audit/")
    ]
    paths += [f"{ADMIN}submission/{submission.pk}/change/", f"{ADMIN}run/{submission.runs.last().pk}/change/"]
    page.set_viewport_size({"width": 390, "height": 800})
    found = []
    for index, path in enumerate(paths):
        page.emulate_media(color_scheme=("light", "dark")[index % 2])
        site.open(path, event.organizer)
        found += [(path, each) for each in findings(page)]
    assert found == []
