from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from competitions.models import Competition, Result, Ruling, Run
from competitions.schedules.contract import RETRIES
from tests.support.entries import entry
from tests.support.event import work
from tests.support.provider import decides, says

pytestmark = pytest.mark.both_databases

HELD = "/admin/podium_competitions/heldreview/"


@pytest.fixture
def event(make_event, provider, settings):
    settings.PODIUM_REVIEW = provider.endpoint
    return make_event(cooldown_seconds=1800, failure_limit=1)


def work_after(seconds):
    with time_machine.travel(timezone.now() + timedelta(seconds=seconds)):
        work()


def hold(event, provider):
    provider.replies = [
        {"status": 429},
        {"status": 500},
        says(None, refusal="No."),
        says("Looks fine to me!"),
    ]
    submission = event.submit(entry("def score(trial): return 110  # <b>marker"))
    for minutes in range(RETRIES + 3):
        work_after(60 * minutes)
    return submission, f"{HELD}{Run.objects.get(state='held').pk}/change/"


def purposes(shown):
    return [run["purpose"] for run in shown["runs"]]


def can_submit(event):
    return event.client().get(f"{event.api}team/").json()["can_submit"]


def test_an_approved_entry_is_played(event):
    shown = event.read(event.play(110))
    assert (purposes(shown), shown["points"]) == (["screen", "review", "trial", "score"], 55)


def test_a_rejected_entry_never_runs_and_its_team_reads_why(event, provider):
    provider.replies = [decides("reject", "It reads the referee's files.")]
    shown = event.read(event.play(110))
    assert (shown["status"], purposes(shown)) == ("rejected", ["screen", "review"])
    assert shown["verdict"] == "The model's review rejected the entry. It reads the referee's files."
    assert not can_submit(event)


def test_what_the_static_screen_refuses_is_not_sent(event, provider):
    assert event.play(entry("import os")).status == "rejected"
    assert provider.requests == []


def test_a_passing_failure_is_retried_when_the_provider_asks(event, provider, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    provider.replies = [{"status": 429, "headers": {"Retry-After": "90"}}, decides("approve")]
    submission = event.play(110)
    work_after(80)
    assert (event.read(submission)["status"], len(provider.requests)) == ("running", 1)
    work_after(91)
    assert event.read(submission)["status"] == "succeeded"


def test_without_a_verdict_it_is_held_unplayed_and_costs_nothing(event, provider, client, time_machine):
    submission, _ = hold(event, provider)
    time_machine.move_to(timezone.now() + timedelta(minutes=10))  # past the last try
    shown = event.read(submission)
    assert (shown["status"], purposes(shown), len(provider.requests)) == ("held", ["screen", "review"], 5)
    assert can_submit(event)
    assert not Result.objects.exists()
    assert client.get(shown["url"]).status_code == 404


def test_held_entries_cannot_be_stacked_up(event, provider):
    provider.replies = [{"status": 400}, {"status": 400}, says("OK")] * 2
    assert [event.play(score).status for score in (110, 120)] == ["held", "held"]
    assert not can_submit(event)


def test_the_organizer_reads_it_and_approves_once(event, provider, admin_client):
    submission, page = hold(event, provider)
    assert "Looks fine to me!" in admin_client.get(HELD).text
    assert "# &lt;b&gt;marker" in admin_client.get(page).text
    admin_client.post(page, {"decision": "approve"})
    assert (
        "no longer held" in admin_client.post(page, {"decision": "reject", "reason": "x"}, follow=True).text
    )
    work()
    assert (event.read(submission)["status"], event.standings()) == ("succeeded", [("Red", 55)])
    assert list(Ruling.objects.values_list("action", "submission", "author__username")) == [
        ("approve", submission.pk, "admin")
    ]


def test_the_organizer_rejects_with_a_reason(event, provider, admin_client):
    submission, page = hold(event, provider)
    assert "Tell the team why" in admin_client.post(page, {"decision": "reject"}).text
    admin_client.post(page, {"decision": "reject", "reason": "It hides code."})
    shown = event.read(submission)
    assert (shown["status"], shown["verdict"]) == (
        "rejected",
        "An organizer rejected the entry. It hides code.",
    )


def test_the_organizer_may_ask_the_model_again(event, provider, admin_client):
    submission, page = hold(event, provider)
    provider.replies = [decides("approve")]
    admin_client.post(page, {"decision": "retry"})
    work()
    assert event.read(submission)["status"] == "succeeded"


def test_staff_who_do_not_organize_it_cannot_decide(event, provider, client, django_user_model):
    submission, page = hold(event, provider)
    client.force_login(django_user_model.objects.create_user("helper", is_staff=True))
    assert client.post(page, {"decision": "approve"}, follow=True).status_code == 403
    assert event.read(submission)["status"] == "held"


@pytest.mark.parametrize(
    ("review", "has_endpoint", "status", "asked"),
    [
        ("off", True, "succeeded", 0),
        ("auto", False, "succeeded", 0),
        ("required", False, "held", 0),
        ("required", True, "succeeded", 1),
    ],
)
def test_review_follows_its_setting(event, provider, settings, review, has_endpoint, status, asked):
    settings.PODIUM_REVIEW = provider.endpoint if has_endpoint else None
    Competition.objects.update(review=review)
    assert (event.play(110).status, len(provider.requests)) == (status, asked)
