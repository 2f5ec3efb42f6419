"""The site in real Chromium, as teams and spectators use it while the event changes under them."""

import json
import re
from datetime import timedelta

import pytest
import segno
from django.utils import timezone
from playwright.sync_api import expect

from competitions.models import ParentLink
from competitions.teams import messages
from tests.support.admin import ADMIN
from tests.support.entries import claiming, policy
from tests.support.event import work

pytestmark = pytest.mark.slow
PHONE = {"width": 390, "height": 800}
CUT_OFF = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
    const own = element.getBoundingClientRect();
    const frame = element.parentElement.closest(".card, .scroller, body").getBoundingClientRect();
    const fits = own.left >= frame.left && own.right <= Math.min(frame.right, innerWidth) + 1;
    const isWhole = element.scrollWidth <= element.clientWidth + 1;
    return own.width && !(fits && own.bottom <= frame.bottom + 1 && isWhole);
}).map((element) => element.outerHTML)"""


def upload(site, entry):
    site.page.locator("[name=file]").set_input_files(
        {"name": "entry.py", "mimeType": "text/plain", "buffer": entry.content}
    )
    site.press("Submit")


def test_the_header_and_a_refusal_follow_the_event_and_a_reload_submits_nothing(site, page, event):
    site.open(f"{event.site}team/", event.browser())
    event.press("", "pause_phase")
    expect(page.locator("#phase")).to_contain_text("Paused")
    upload(site, claiming(105))
    expect(page.locator("#not-taken")).to_contain_text("The organizer has paused")
    event.press("", "resume_phase")
    expect(page.locator("#phase")).to_contain_text("Open")
    expect(page.locator("#next-entry")).to_contain_text("Now")
    expect(page.locator("#not-taken")).to_contain_text("You can submit now.")
    page.reload()
    assert not event.competition.submissions.exists()

    event.press("", "end_now")
    expect(page.locator("#phase")).to_contain_text("Closed")
    expect(page.locator("#upload")).to_be_hidden()
    event.press("", "extend", minutes=10)
    expect(page.locator("#phase")).to_contain_text(re.compile(r"Open.*Ends in (9m|10m)", re.S))


def test_a_verdict_is_pushed_and_a_cooldowns_refusal_ends_with_it(site, page, make_event, time_machine):
    event, frames, fetched = make_event(cooldown_seconds=600), [], []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(json.loads(text)))
    )
    site.open(f"{event.site}team/", event.browser())
    upload(site, claiming(105))
    expect(page.locator("#history")).to_contain_text("Queued")
    page.on(
        "request", lambda request: fetched.append(request.url) if request.resource_type == "fetch" else None
    )
    work()
    expect(page.locator("#history")).to_contain_text("+15 points")
    assert (fetched, any("+15 points" in frame.get("history", "") for frame in frames)) == ([], True)

    upload(site, claiming(106))
    expect(page.locator("#not-taken")).to_contain_text("cooldown")
    time_machine.move_to(timezone.now() + timedelta(minutes=10))
    expect(page.locator("#not-taken")).to_contain_text("You can submit now.")


def test_a_cards_qr_code_and_the_home_page_sign_a_team_in(site, page, event, monkeypatch):
    encoded, make = [], segno.make
    monkeypatch.setattr(segno, "make", lambda text, **options: encoded.append(text) or make(text, **options))
    site.open(f"{ADMIN}team/add/?competition={event.competition.pk}", event.organizer)
    page.get_by_label("Name").fill("Green")
    site.press("Save")
    expect(page.get_by_role("img", name="Scan to sign in")).to_be_visible()
    page.context.clear_cookies()
    page.goto(encoded[0])
    expect(page.locator(".subject")).to_have_text("Green")
    assert page.url == f"{site.address}{event.site}team/"

    page.get_by_role("link", name="Its public page").click()
    expect(page.locator("#no-results")).to_contain_text("only the team and the organizers can see this page")
    event.team()
    site.open("/")
    page.get_by_label("Your team's token").fill(event.tokens["Red"])
    site.press("Sign in with it")
    expect(page.locator(".subject")).to_have_text("Red")


def test_a_replay_explains_its_score_and_an_entry_is_built_on(site, page, make_event):
    event = make_event(challenge="warehouse", settings={"ticks": 20})
    published = event.play(policy("polite"), "Blue")
    site.open(published.get_absolute_url(), event.browser())
    expect(page.locator(".replay-note")).to_have_text(
        "This is the trial on the public seed round-0, which does not count. "
        "The score is the total of the deliveries on 3 hidden seeds, in 20 ticks each."
    )
    with page.expect_download() as download:
        site.press("Build on this")
    assert download.value.path().read_bytes() == policy("polite").content
    expect(page.locator("#parent")).to_contain_text("built on No. 1 by Blue")
    upload(site, policy("idle"))
    assert list(ParentLink.objects.values_list("parent", "share")) == [(published.pk, None)]
    expect(page.locator("#parent")).to_have_count(0)


def test_a_phone_shows_the_points_the_chart_and_the_whole_token_and_copies_it(site, page, event):
    for score, team in ((105, "Red"), (106, "A team with a very long name indeed"), (400, "Blue")):
        event.play(score, team)
    page.set_viewport_size(PHONE)
    for path in ("", "overview/", "submissions/"):
        site.open(event.site + path, event.browser())
        assert page.locator(".points, .step-label").count()
        assert page.evaluate(CUT_OFF, ".points, .step-label, .tick, .axis, .copyable pre") == []

    site.open(f"{event.site}team/?confirm=token")
    site.press("Replace the token and the link")
    assert page.evaluate(CUT_OFF, "#new-token") == []
    page.context.grant_permissions(["clipboard-read"])
    page.locator("#new-token + button").click()
    assert page.evaluate("navigator.clipboard.readText()").strip() == page.locator("#new-token").inner_text()


def test_the_projector_fits_1024_by_768_with_an_announcement_and_turns_through_every_team(site, page, event):
    for number in range(56):
        event.submit(200 - number, f"Team {number + 1}")
    work()
    messages.announce(event.competition, "Lunch is in the hall. " * 20)
    page.set_viewport_size({"width": 1024, "height": 768})
    page.clock.install()
    site.open(f"{event.site}projector/")
    expect(page.locator("#connection")).to_have_text("Live")
    assert page.evaluate(CUT_OFF, "tbody tr, .figures dd, .steps, .step-label, #news .notice") == []
    assert page.evaluate("document.documentElement.scrollHeight") == 768

    ranks = page.locator(".ranks tbody tr:visible .rank")
    for first in (*range(11, 51, 7), 51, 4):
        page.clock.fast_forward(10_000)
        last = min(first + 6, 50 if first < 51 else 56)
        expect(ranks).to_have_text([str(rank) for rank in (1, 2, 3, *range(first, last + 1))])
