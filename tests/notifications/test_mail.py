import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from competitions.models import Team
from competitions.phases import controls
from competitions.teams import messages
from notifications.models import Delivery
from podium.data import SetupError
from podium.mail_settings import mail_settings
from tests.support.clock import tick
from tests.support.entries import entry
from tests.support.event import work
from tests.support.receivers import flush, member


def subscribed(event, name, team, *topics):
    browser = member(event, name, team)
    browser.post(f"{event.site}team/notifications/", {"action": "mail", **dict.fromkeys(topics, "on")})
    return browser


def sent(mailbox):
    flush()
    return mailbox.take()


def test_announcements_reach_confirmed_members_and_a_private_one_only_its_team(event, mailbox):
    for name, team in (("red", "Red"), ("blue", "Blue"), ("waiting", "Green")):
        member(event, name, team)
    member(event, "unconfirmed", is_confirmed=False)
    subscribed(event, "quiet", "Red")
    Team.objects.filter(name="Green").update(is_pending=True)
    messages.announce(event.competition, "Lunch\nBcc: a@example.org")
    messages.answer(messages.ask(event.team("Blue"), "Why?"), "So.", is_public=False)
    lunch = "Lunch Bcc: a@example.org"
    assert sent(mailbox) == [("blue", "A question has been answered"), ("blue", lunch), ("red", lunch)]


def test_notices_are_opt_in_and_a_freeze_hides_a_rivals_record_but_not_the_own_verdict(event, mailbox):
    member(event, "default")
    subscribed(event, "red", "Red", "verdicts", "records")
    subscribed(event, "blue", "Blue", "verdicts", "records")
    event.play(110)
    event.play(115)
    event.play(entry("def score(trial):\n    return None"))
    assert sent(mailbox) == [
        ("red", f"Submission {each}") for each in ("1: succeeded", "2: succeeded", "3: failed")
    ]
    controls.freeze_board(event.phase)
    event.play(120, "Blue")
    flush()
    assert "Score: 120" in mailbox.messages[0].get_content()
    assert mailbox.take() == [("blue", "Submission 4: succeeded")]
    controls.reveal(event.phase)
    assert sent(mailbox) == [("red", "Your record has been beaten")]


def test_a_blind_final_sends_no_verdict(event, mailbox, time_machine):
    subscribed(event, "red", "Red", "verdicts", "records")
    final = event.add_blind_final()
    event.play(110)
    sent(mailbox)
    time_machine.move_to(final.starts_at)
    tick()
    work()
    assert (final.submissions.get().status, sent(mailbox)) == ("succeeded", [])


def test_one_click_unsubscribes_from_one_topic_and_opening_the_link_does_not(event, mailbox):
    subscribed(event, "red", "Red", "announcements", "verdicts")
    messages.announce(event.competition, "One")
    flush()
    [message] = mailbox.messages
    path = re.search(r"/unsubscribe/[^>]+", message["List-Unsubscribe"])[0]
    assert (path in message.get_content(), message["From"]) == (True, "contest@example.org")
    assert f"{path}>".encode() in mailbox.last_bytes  # mail programs cannot read the header if it is encoded
    program = Client(enforce_csrf_checks=True)
    assert (program.get(path).status_code, program.post(path.replace("/W", "/X")).status_code) == (200, 404)
    messages.announce(event.competition, "Two")
    assert sent(mailbox) == [("red", "One"), ("red", "Two")]
    assert "no more mail" in program.post(path, {"List-Unsubscribe": "One-Click"}).text
    messages.announce(event.competition, "Three")
    event.play(110)
    assert sent(mailbox) == [("red", "Submission 1: succeeded")]


def test_each_address_of_the_roster_gets_its_teams_link_once(event, mailbox):
    member(event, "joined")
    people = "Doe, Jo <jo@example.org>\nNo Address\nJOINED@example.org\nJo@example.org"
    Team.objects.filter(pk=event.team().pk).update(people=people)
    Team.objects.filter(pk=event.team("Blue").pk).update(people="sam@example.org")
    event.press("notifications/", "invite")
    flush()
    links = {
        each["To"].lower(): re.search(r"/invitations/\w+/", each.get_content())[0]
        for each in mailbox.messages
    }
    assert links == {
        "jo@example.org": event.team().invitation_path(),
        "sam@example.org": event.team("Blue").invitation_path(),
    }
    assert (len(mailbox.take()), "queued: 0" in event.press("notifications/", "invite"), sent(mailbox)) == (
        2,
        True,
        [],
    )


@pytest.mark.parametrize(("refusal", "state"), [("450 Busy", "waiting"), ("550 Unknown", "failed")])
def test_only_a_passing_refusal_is_retried(event, mailbox, refusal, state):
    member(event, "red")
    mailbox.refusal = refusal
    messages.announce(event.competition, "Hello")
    flush()
    assert list(Delivery.objects.values_list("state", "outcome")) == [(state, refusal)]


def test_signing_up_survives_a_mail_server_that_refuses(db, mailbox):
    mailbox.refusal = "450 Busy"
    form = {
        "username": "new",
        "email": "new@example.org",
        "password1": "x9-lemon-Q",
        "password2": "x9-lemon-Q",
    }
    page = Client().post("/accounts/signup/", form, follow=True).text
    assert ("could not be sent" in page, "Confirmation email sent" in page, User.objects.count()) == (
        True,
        False,
        1,
    )


def test_without_mail_no_page_asks_for_an_address(event):
    assert 'name="email"' not in Client().get("/accounts/signup/").text
    assert "sends no mail" in Client().get("/accounts/password/lost/").text
    assert event.account("somebody").get("/accounts/email/").status_code == 404


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://host", (25, False, False, "", "podium@site.example")),
        ("smtp://a%40b.example:p%2Fw@host:587", (587, True, False, "p/w", "a@b.example")),
        ("smtps://a:b@host?from=Cup <c@d.example>", (465, False, True, "b", "Cup <c@d.example>")),
    ],
)
def test_one_url_sets_the_mail_up(url, expected):
    found = mail_settings(url, "https://site.example")
    names = ("EMAIL_PORT", "EMAIL_USE_TLS", "EMAIL_USE_SSL", "EMAIL_HOST_PASSWORD", "DEFAULT_FROM_EMAIL")
    assert tuple(map(found.get, names)) == expected


@pytest.mark.parametrize("url", ["host", "http://host:25", "smtp://", "smtp://a:hush/b@host"])
def test_a_bad_url_is_refused_without_repeating_it(url):
    with pytest.raises(SetupError, match="must be like") as raised:
        mail_settings(url, "")
    assert "hush" not in str(raised.value)
