import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from competitions.judging import runs
from tests.support.event import work


def send(client, event, name="entry.py", content=b"def score(trial): return 105", **fields):
    form = {"upload": "", "file": SimpleUploadedFile(name, content), **fields}
    return client.post(f"{event.site}team/", form, follow=True)


def test_a_team_sees_its_place_in_the_queue_then_its_result_and_its_cooldown(make_event):
    event = make_event(cooldown_seconds=600)
    rival, browser = event.submit(101, "Blue"), event.browser()
    assert "Number 2 in the queue" in send(browser, event).text
    assert event.read(rival, "Blue")["queue_position"] == 1
    run = runs.claim()
    assert event.read(rival, "Blue")["queue_position"] is None
    assert "Number 1 in the queue" in browser.get(f"{event.site}team/").text
    runs.cancel(run)
    work()
    page = browser.get(f"{event.site}team/").text
    assert ("+15 points" in page, "Cooldown ends in" in page, "in the queue" in page) == (True, True, False)
    again = send(browser, event)
    assert (len(again.redirect_chain), "so submit again in" in again.text) == (1, True)
    assert "so submit again in" not in browser.get(f"{event.site}team/").text


def test_a_form_that_is_sent_twice_makes_one_submission(make_event):
    event = make_event(in_flight_limit=0)
    assert [send(event.browser(), event, key="k").status_code for _ in range(2)] == [200, 200]
    assert event.competition.submissions.count() == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "entry.txt"}, "ends in .py"),
        ({"content": b""}, "empty"),
        ({"file": ""}, "Choose a file"),
        ({"based_on": "best"}, "as in 12,15"),
    ],
)
def test_a_bad_upload_is_explained_and_costs_nothing(event, fields, cause):
    reply = send(event.browser(), event, **fields)
    assert (len(reply.redirect_chain), cause in reply.text) == (1, True)  # a reload sends nothing
    assert not event.competition.submissions.exists()


def test_only_the_team_itself_can_upload_from_its_page(event):
    forger = Client(enforce_csrf_checks=True)
    forger.cookies = event.browser().cookies
    assert [send(each, event).status_code for each in (Client(), event.organizer, forger)] == [403] * 3
    assert not event.competition.submissions.exists()


def test_a_token_is_taken_with_what_was_copied_around_it_and_a_stale_form_is_explained(event):
    event.team()
    form = {"token": f' "{event.tokens["Red"]}" '}
    assert Client().post(f"{event.site}sign-in/", form).status_code == 302
    stale = Client(enforce_csrf_checks=True).post(f"{event.site}sign-in/", form)
    assert (stale.status_code, "reload the page" in stale.text) == (403, True)
