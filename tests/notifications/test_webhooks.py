import socket
from datetime import timedelta
from ipaddress import ip_network

import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from django.test import Client
from django.utils import timezone

from competitions import events
from competitions.models import PendingEvent, Team
from competitions.phases import controls
from competitions.refusal import Refusal
from competitions.teams import messages
from formats.tournament.services import revealing
from notifications import addresses, outbox, sending, webhooks
from notifications.extension import Notifications
from notifications.models import EVENT_TYPES, Delivery, Webhook
from tests.support.entries import entry
from tests.support.event import work
from tests.support.receivers import flush
from tests.support.season import INBOX
from tests.support.tournament import stage
from tests.support.waiting import until

RUDE = "@everyone <!here> *b* [a](x.com)"


def listen(event, receiver):
    flush()
    return webhooks.add(event.competition, receiver.url, EVENT_TYPES)


def kinds(receiver):
    flush()
    found, receiver.requests[:] = sorted(each["type"] for each in receiver.payloads), []
    return found


def test_an_organizer_adds_and_tests_a_webhook_and_the_reference_library_verifies_each_event(event, receiver):
    event.press("notifications/", "add", url=f" {receiver.url} ", event_types=list(EVENT_TYPES))
    assert "already" in event.press("notifications/", "add", url=receiver.url, event_types=["round.opened"])
    hook = Webhook.objects.get()
    event.press("notifications/", "test", webhook=hook.pk)
    event.play(110)
    messages.announce(event.competition, "Lunch.")
    flush()
    found = {each["type"]: each["data"] for each in receiver.verified(hook.secret)}
    assert found.keys() == {"webhook.test", *EVENT_TYPES} - {"round.opened"}
    assert (found["record.broken"]["score"], found["result.published"]["entries"][0]["team"]) == (110, "Red")
    assert (found["phase.changed"]["state"], found["announcement.published"]["text"]) == ("open", "Lunch.")
    page = event.organizer.get("/admin/desk/event/notifications/").text
    assert (page.count("HTTP 204"), hook.secret in page) == (5, True)
    event.press("notifications/", "remove", webhook=hook.pk)
    assert not Delivery.objects.exists()


def test_nothing_is_stored_for_a_competition_without_mail_or_webhooks(event):
    event.play(110)
    events.publish_phase_changes()
    assert not PendingEvent.objects.exists()


def test_a_payload_tells_nothing_that_is_private_or_frozen(event, receiver):
    listen(event, receiver)
    event.play(entry("def score(trial):\n    return None"))
    messages.announce(event.competition, "Only for you.", event.team())
    messages.answer(messages.ask(event.team(), "Why?"), "So.", is_public=False)
    messages.withdraw(messages.announce(event.competition, "A slip."))
    controls.freeze_board(event.phase)
    event.play(130)
    assert kinds(receiver) == []
    controls.reveal(event.phase)
    assert kinds(receiver) == ["record.broken"]


def test_a_round_and_its_matches_are_sent(ladder, receiver):
    ladder.enter(Red=50, Blue=40)
    hook = listen(ladder, receiver)
    ladder.play_round()
    flush()
    opened, *played = receiver.verified(hook.secret)
    assert (opened["type"], opened["data"]["round"]) == ("round.opened", 1)
    sent = [{each["team"]: each["score"] for each in match["data"]["entries"]} for match in played]
    assert sent == [
        {each["team"]: each["metrics"]["value"] for each in match["seats"]} for match in ladder.matches()
    ]


def test_a_match_that_is_held_back_is_sent_only_when_it_is_revealed(make_cup, receiver):
    cup = make_cup(stage(name := "single-elimination", games=1, hold_results=True), Red=2, Blue=1)
    listen(cup, receiver)
    cup.begin(name)
    cup.play_on()
    assert set(kinds(receiver)) == {"phase.changed", "round.opened"}
    revealing.reveal(cup.stage(name), [0])
    assert "result.published" in kinds(receiver)


def test_a_bots_owner_is_told_of_round_openings_and_of_nothing_else(season, receiver):
    browser, page = season.browser(), f"{season.site}team/notifications/"
    assert "private or local" in browser.post(page, {"action": "add", "url": "http://10.1.2.3/"}).text
    browser.post(page, {"action": "add", "url": receiver.url})
    secret = Webhook.objects.get().secret
    others = (Client(), season.browser("Blue"), season.organizer)
    pages = [
        each.get(path, follow=True).text
        for each in others
        for path in (page, "/admin/desk/season/notifications/")
    ]
    assert (secret in browser.get(page).text, any(secret in each for each in pages)) == (True, False)
    messages.announce(season.competition, "Hello.")
    season.go(season.round().opens_at - timedelta(seconds=1))
    assert kinds(receiver) == []
    season.play()
    season.go(season.round().opens_at + timedelta(seconds=1))
    flush()
    assert [(each["type"], each["data"]["round_id"]) for each in receiver.payloads] == [
        ("round.opened", INBOX)
    ]
    assert season.round().seed not in str(receiver.requests)


def test_a_failure_is_retried_with_the_same_id_until_the_schedule_ends(event, receiver, time_machine):
    listen(event, receiver)
    receiver.status, sent = 302, messages.announce(event.competition, "Hello.")
    twice = events.MessageSent(event.competition.pk, sent.pk, sent.sent_at.isoformat())
    Notifications("notifications").handle_event(twice)
    for seconds in (0, *outbox.RETRY_SECONDS, 10**6):
        time_machine.move_to(timezone.now() + timedelta(seconds=seconds))
        flush()
    delivery = Delivery.objects.get(kind="announcement.published")
    assert (delivery.state, delivery.outcome, delivery.tries) == ("failed", "HTTP 302", 12)
    tries = [(path, head["webhook-id"]) for path, head, body in receiver.requests if b"Hello" in body]
    assert tries == [("/hook", delivery.message_id)] * 12
    receiver.status = 200
    event.press("notifications/", "retry")
    flush()
    assert Delivery.objects.get(pk=delivery.pk).state == "succeeded"


def test_a_slow_receiver_holds_up_no_other_and_is_cut_off(event, receiver, monkeypatch):
    slow = webhooks.add(event.competition, receiver.url.replace("hook", "slow"), ["announcement.published"])
    quick = webhooks.add(event.competition, receiver.url, ["announcement.published"])
    for text in "ABC":
        messages.announce(event.competition, text)
    events.deliver_pending()
    until(lambda: outbox.send_due(0.05) or quick.deliveries.filter(state="succeeded").count() == 3)
    assert not slow.deliveries.exclude(outcome="").exists()
    receiver.gate.set()
    flush()
    receiver.gate.clear()
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.1)
    assert sending.send(slow.deliveries.first()) == (False, "No answer in 0.1 s", False)


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.2",
        "localhost",
        "0.0.0.0",
        "2130706433",
        "0x7f.1",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "100.64.0.1",
        "224.0.0.1",
        "[::1]",
        "[::]",
        "[fe80::1]",
        "[fd00::1]",
        "[fec0::1]",
        "[::ffff:10.0.0.1]",
        "[64:ff9b::a00:1]",
        "[2002:a00:1::]",
    ],
)
def test_a_private_address_is_refused_with_no_connection(host, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))
    with pytest.raises(Refusal, match="private or local"):
        addresses.allowed(addresses.parsed(f"http://{host}/hook"))


def test_the_operator_can_allow_a_network_and_a_public_address_needs_no_leave(settings):
    settings.PODIUM_WEBHOOK_NETWORKS = [ip_network("10.0.0.0/8")]
    for host in ("10.0.0.1", "1.2.3.4"):
        assert list(map(str, addresses.allowed(addresses.parsed(f"https://{host}")))) == [host]


@pytest.mark.parametrize(
    "url", ["", "example.org", "file:///etc/passwd", "json://a", "http://a:0", "http://[:]", "http://a/\0"]
)
def test_what_is_no_http_url_is_refused(url):
    with pytest.raises(Refusal, match="valid HTTP"):
        addresses.parsed(url)


def test_a_name_is_resolved_once_for_each_try_and_checked_again(event, receiver, monkeypatch):
    answers, real = ["127.0.0.1", "127.0.0.1", "127.0.0.2"], socket.getaddrinfo

    def resolve(host, *arguments, **options):
        return real(answers.pop(0) if host in (b"hooks.test", "hooks.test") else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    hook = webhooks.add(event.competition, receiver.url.replace("127.0.0.1", "hooks.test"), [])
    for _ in range(2):
        webhooks.send_test(hook)
        flush()
    assert [head["Host"] for _, head, _ in receiver.requests] == [f"hooks.test:{receiver.server_port}"]
    assert "private or local" in hook.deliveries.first().outcome


@pytest.mark.parametrize(
    "url", ["https://hooks.slack.com/services/T01/B02/c3D4", "https://discord.com/api/webhooks/12/a-B_c"]
)
def test_in_a_chat_a_teams_name_cannot_mention_format_or_link(event, receiver, monkeypatch, url):
    monkeypatch.setattr(NotifySlack, "webhook_url", receiver.url)
    monkeypatch.setattr(NotifyDiscord, "notify_url", receiver.url)
    receiver.status = 200
    webhooks.add(event.competition, url, ["record.broken"])
    event.submit(110)
    Team.objects.update(name=RUDE)
    work()
    flush()
    [(_, _, body)] = receiver.requests
    assert (Delivery.objects.get().outcome, b"everyone" in body, b"new record" in body) == (
        "Posted",
        True,
        True,
    )
    assert not any(each in body for each in (b"@everyone", b"<!", b"*b*", b"[a]", b"x.com"))
