"""A request counts from the moment that it arrived, not from when it got the competition's lock."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from competitions.models import Ledger, Submission
from competitions.refusal import Refusal
from competitions.submissions import intake, pending_uploads
from competitions.submissions.pending_uploads import Upload
from competitions.teams import tokens
from formats.season.tools.dispatch import dispatch
from tests.support.clock import tick
from tests.support.entries import claiming
from tests.support.event import work
from tests.support.season import INBOX

SECOND = timedelta(seconds=1)


@pytest.fixture
def now(time_machine):
    time_machine.move_to(timezone.now() + timedelta(minutes=1), tick=False)
    return timezone.now()


@pytest.fixture
def slow_lock(monkeypatch, time_machine):
    """Each wait for the lock takes five seconds."""
    lock = Ledger.lock
    monkeypatch.setattr(Ledger, "lock", lambda competition: (time_machine.shift(5), lock(competition))[1])


@pytest.mark.parametrize("route", ["api", "page"])
def test_an_upload_that_waited_past_the_freeze_and_the_end_counts_as_before_both(event, now, request, route):
    browser = event.browser()
    event.competition.phases.update(board_frozen_at=now + SECOND, ends_at=now + 2 * SECOND)
    request.getfixturevalue("slow_lock")
    if route == "api":
        event.upload(claiming(101))
    else:
        browser.post(
            f"{event.site}team/", {"upload": "", "file": SimpleUploadedFile("a.py", claiming(101).content)}
        )
    work()
    assert (Submission.objects.get().submitted_at, event.standings()) == (now, [("Red", 1)])


def test_waiting_for_the_lock_does_not_get_an_upload_past_a_limit(make_event, now, time_machine):
    event = make_event(cooldown_seconds=10)
    event.submit(101)
    time_machine.shift(5)
    work()
    time_machine.shift(60)
    for seconds, code in ((4, "in_flight"), (14, "cooldown")):
        with pytest.raises(Refusal) as refused:
            intake.submit(event.team(), claiming(102), received_at=timezone.now() + (seconds - 65) * SECOND)
        assert refused.value.code == code


@pytest.fixture
def pending(event, now):
    """An upload that has arrived, and is not stored yet."""
    pending_uploads.upload_list().add(upload := Upload.new("event", now))
    yield upload
    pending_uploads.upload_list().remove(upload)


def test_a_blind_final_waits_for_an_upload_that_arrived_in_time(event, now, pending, time_machine):
    final = event.add_blind_final()
    event.competition.phases.filter(is_blind=False).update(ends_at=now + SECOND)
    event.competition.phases.filter(is_blind=True).update(starts_at=now + SECOND)
    event.play(101, "Blue")
    time_machine.shift(5)
    tick()
    assert final.submissions.count() == 0
    intake.submit(event.team(), claiming(102), received_at=now)
    pending_uploads.upload_list().remove(pending)
    work()
    tick()
    assert final.submissions.count() == 2


def test_an_organizers_action_waits_for_an_upload_that_arrived_before_it(
    event, now, pending, time_machine, monkeypatch
):
    def store_it(seconds):
        intake.submit(event.team(), claiming(101), received_at=now)
        pending_uploads.upload_list().remove(pending)

    time_machine.shift(1)
    monkeypatch.setattr(pending_uploads.time, "sleep", store_it)
    event.press("", "freeze")
    assert (event.phase.uploads_frozen, Submission.objects.count()) == (True, 1)


def test_nothing_waits_for_a_later_upload_for_another_competitions_or_for_a_lost_one(
    now, pending, time_machine
):
    asked = [("event", now + SECOND), ("event", now), ("other", now + SECOND)]
    assert [pending_uploads.any_before(*each) for each in asked] == [True, False, False]
    time_machine.shift(pending_uploads.MAX_WAIT + SECOND)
    assert not pending_uploads.any_before(*asked[0])


def test_a_bots_calls_that_arrived_in_time_count(season):
    wave = season.round()

    def late(name, arrival, **arguments):
        season.clock.move_to(arrival + 5 * SECOND, tick=False)
        team = tokens.team_with(tokens.token_digest(season.tokens["Red"]))
        return dispatch(team, name, arguments, arrival)

    token = late("ck_join", wave.gate_closes_at - SECOND, round_id=INBOX)["attempt_token"]
    assert "items" in late("list_items", wave.deadline_at - SECOND, attempt_token=token, app="mail")
    assert late("list_items", wave.deadline_at, attempt_token=token, app="mail")["code"] == "attempt_closed"
    season.go(wave.results_at)  # once it is scored, nothing can be added to it
    assert late("ck_submit", wave.deadline_at - SECOND, attempt_token=token)["code"] == "attempt_closed"
