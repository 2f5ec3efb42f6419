"""The control room, and what an organizer does while the event runs."""

import threading
from datetime import timedelta
from unittest import mock

import pytest
from django.test import Client
from django.utils import timezone

from challenges.kinds.python_file.player import PythonPlayer
from competitions import tasks
from competitions.judging import rejudging, runs, workers
from competitions.models import Run, Submission, Team, Worker
from competitions.phases import finals
from tests.support.clock import tick
from tests.support.entries import claiming, entry
from tests.support.event import work
from tests.support.season import INBOX
from tests.support.sockets import first_message
from tests.support.waiting import PATIENCE_SECONDS, until


def room(event):
    return event.organizer.get("/admin/desk/event/").text


def code_of(reply):
    return reply.json().get("error", {}).get("code")


def test_the_room_shows_workers_the_queues_age_and_what_waits(make_event, time_machine):
    event = make_event(settings={"has_bug": True})
    time_machine.move_to(timezone.now(), tick=False)
    event.submit(101)
    time_machine.shift(125)
    assert ("No worker has been heard from" in room(event), ">2 min 5 s<" in room(event)) == (True, True)
    work()
    Worker.objects.update_or_create(name=workers.own_name(), defaults={"seen_at": timezone.now()})
    assert all(text in room(event) for text in (workers.own_name(), "Broken runs", "ZeroDivisionError"))
    event.configure(has_bug=False)
    assert "Queued 1 broken run again" in event.press("", "retry_all")
    work()
    assert (event.standings(), "Broken runs" in room(event)) == ([("Red", 1)], False)


def test_a_cancelled_submission_costs_nothing_and_can_be_run_after_all(make_event):
    event = make_event(daily_limit=1)
    first = event.submit(110)
    assert "Cancelled submission 1 by Red." in event.press("", "cancel", run=first.runs.get().pk)
    assert (event.read(first)["status"], event.play(105).status) == ("cancelled", "succeeded")
    event.press("", "retry", run=first.runs.get().pk)
    work()
    assert event.standings("score") == [("Red", 110)]
    assert "has moved on" in event.press("", "cancel", run=first.runs.first().pk)


def test_a_team_can_cancel_only_its_own_submission_and_only_before_it_has_begun(event):
    def cancel(number, team="Red"):
        return event.client(team).post(f"{event.api}submissions/{number}/cancellation/")

    event.submit(101)
    assert (cancel(1, "Blue").status_code, cancel(1).json()["status"]) == (404, "cancelled")
    event.submit(102)
    tasks.work()
    assert code_of(cancel(2)) == "not_cancellable"


@pytest.mark.django_db(transaction=True)
def test_cancelling_stops_the_sandbox(make_event, settings, monkeypatch):
    event = make_event(settings={"budget_seconds": 3600})
    submission = event.submit(entry("def score(trial):\n    while True: pass"))
    tasks.work()
    settings.PODIUM_LEASE_SECONDS = 0.2  # a worker learns of it when it renews its lease
    asked, put = threading.Event(), PythonPlayer.put
    monkeypatch.setattr(PythonPlayer, "put", lambda *arguments: (put(*arguments), asked.set()))
    (worker := threading.Thread(target=tasks.work, daemon=True)).start()
    until(asked.is_set)
    runs.cancel(Run.objects.get(state="running"))
    worker.join(PATIENCE_SECONDS)
    assert (worker.is_alive(), event.read(submission)["status"], event.competition.results.count()) == (
        False,
        "cancelled",
        0,
    )


def test_a_granted_entry_passes_the_limits_once_and_starts_none(make_event):
    event = make_event(cooldown_seconds=600)
    event.play(101)
    event.act_on([event.team()], "grant", count=2)
    assert event.client().get(f"{event.api}team/").json()["extra_entries"] == 2
    codes = [code_of(event.upload(claiming(102))), code_of(event.upload(claiming(103)))]
    for score in (104, 105):
        work()
        codes.append(code_of(event.upload(claiming(score))))
    assert codes == [None, "in_flight", None, "cooldown"]
    assert Submission.objects.filter(is_free=True).count() == 2


def test_voiding_and_disqualifying_need_a_reason_and_can_be_undone(event):
    first, red = event.play(110), event.team()
    event.play(105, "Blue")
    assert "This field is required" in event.act_on([first], "void", reason="").text
    standings = []
    for record, action in (
        (first, "void"),
        (first, "void"),
        (first, "restore"),
        (red, "disqualify"),
        (red, "reinstate"),
    ):
        event.act_on([record], action, reason="A <reason>")
        standings.append(event.standings())
    whole, without = [("Red", 55), ("Blue", 0)], [("Blue", 15)]
    assert (standings, event.competition.rulings.count()) == ([without, without, whole, without, whole], 4)
    log = event.organizer.get("/admin/desk/event/audit/?q=disqualified").text
    assert (
        "organizer-of-event" in log,
        "Disqualified Red. Reason: A &lt;reason&gt;" in log,
        "Voided" in log,
    ) == (
        True,
        True,
        False,
    )


def test_a_void_sub_round_can_be_restored_until_a_bot_has_played_again(season, admin_user):
    def press(button):
        page = f"/admin/podium_season/subround/{season.round().pk}/change/"
        return season.organizer.post(page, {button: "", "reason": "Why"}, follow=True).text

    season.play()
    blue = season.play(team="Blue")
    season.go(season.round().results_at)
    season.rule(admin_user, "void", target=blue.attempt)
    press("void")
    assert season.standings("score") == []
    press("restore")
    assert season.standings("score") == [("Red", 100)]
    press("void")
    season.play(INBOX.replace("1-1", "1-2"))
    assert "Red has played again" in press("restore")


def test_an_organizer_sees_what_a_team_does_and_cannot_act_for_it(event):
    event.play(entry("def score(trial): return 1 // 0"))
    event.play(entry("def score(trial): return 1 // 0"), "Blue")
    event.act_on([event.team()], "view_as")

    def statuses():
        return [
            event.organizer.get(f"{base}submissions/{number}/").status_code
            for base in (event.site, event.api)
            for number in (1, 2)
        ]

    assert (statuses(), "You see the site as" in event.organizer.get(event.site).text) == (
        [200, 404] * 2,
        True,
    )
    for page, form in (
        ("team/", {"token": ""}),
        ("messages/", {"question": "?"}),
        ("submissions/1/act/", {}),
    ):
        assert event.organizer.post(f"{event.site}{page}", form).status_code == 403
    event.organizer.post(f"{event.site}sign-out/")
    assert (statuses(), event.competition.audit.get().what) == ([200] * 4, "Viewed the site as Red.")


def test_an_answer_goes_to_its_team_or_to_all_without_the_name(event):
    def heard(team=None):
        listed = (event.client(team) if team else Client()).get(f"{event.api}messages/").json()["results"]
        assert first_message("/ws/competitions/event/messages/", token=event.tokens.get(team)) == {
            "messages": listed
        }
        return [(each["question"], each["text"]) for each in listed]

    def ask(question):
        return event.client().post(
            f"{event.api}messages/", {"question": question}, content_type="application/json"
        )

    ask("Why?")
    question = event.competition.messages.get().pk
    event.press("messages/", "answer", message=question, text="Because.")
    event.press("messages/", "announce", text="Lunch.")
    event.press("messages/", "announce", text="Be quiet.", team=event.team("Blue").pk)
    assert (heard(), heard("Blue")) == ([("", "Lunch.")], [("", "Be quiet."), ("", "Lunch.")])
    assert heard("Red") == [("", "Lunch."), ("Why?", "Because.")]
    event.press("messages/", "publish", message=question, text="So.")
    assert (heard()[0], "Red" in Client().get(f"{event.site}messages/").text) == (("Why?", "So."), False)
    event.press("messages/", "withdraw", message=question)
    assert heard("Red") == [("", "Lunch.")]
    assert [ask(text).status_code for text in ("", "x" * 2001, *"abcdef")] == [400, 400, *[201] * 5, 429]


def test_a_pause_stops_uploads_and_can_give_the_time_back(event, time_machine):
    final = event.add_blind_final()
    time_machine.move_to(final.starts_at - timedelta(minutes=10), tick=False)
    event.competition.phases.filter(slug="main").update(
        board_frozen_at=final.starts_at - timedelta(minutes=5)
    )
    event.press("", "pause_phase")
    time_machine.shift(timedelta(minutes=30))
    tick()
    assert (code_of(event.upload(claiming(1))), event.client().get(event.api).json()["state"]) == (
        "paused",
        "paused",
    )
    event.press("", "resume_later")
    event.press("", "extend", minutes=15)
    main, moved = event.competition.phases.all()
    assert (main.ends_at, moved.starts_at, moved.is_seated) == (
        *[final.starts_at + timedelta(minutes=45)] * 2,
        False,
    )
    assert main.ends_at - main.board_frozen_at == timedelta(minutes=5)
    assert event.upload(claiming(1)).status_code == 201


def test_between_phases_the_site_says_what_comes_next(event):
    event.add_blind_final()
    assert "End Main event first" in event.press("?phase=final", "begin_now")
    event.press("", "end_now")
    page = Client().get(event.site).text
    assert [words in page for words in ("Between phases", "Main event has ended", "Final starts in")] == [
        True
    ] * 3
    assert (Client().get(event.api).json()["state"], code_of(event.upload(claiming(1)))) == (
        "between",
        "not_open",
    )
    event.press("?phase=final", "begin_now")
    assert "This is a blind final" in Client().get(event.site).text


@pytest.mark.slow
def test_a_blind_final_plays_each_teams_choice_and_shows_it_only_when_revealed(event, time_machine):
    final = event.add_blind_final()
    assert "has not been played yet" in event.press("?phase=final", "reveal")
    for score, team in ((110, "Red"), (120, "Red"), (105, "Blue"), (115, "Blue"), (200, "Green")):
        event.play(score, team)
    event.client().put(f"{event.api}final-entry/", {"submission": 1}, content_type="application/json")
    event.act_on([event.team("Green")], "disqualify", reason="x")
    event.submit(118, "Blue")
    time_machine.move_to(final.starts_at)
    tick()
    assert "Final cannot begin. Entries of Main event that have no verdict: 1." in room(event)
    for _ in range(3):
        Run.objects.filter(phase=final, submission__team__name="Blue").update(priority=0)
        Run.objects.filter(phase=final, submission__team__name="Red").update(priority=2)  # it finishes last
        work()
        tick()
    assert event.client("Blue").get(f"{event.api}final-entry/").json() == {
        "submission": 6,
        "submissions": [6],
        "limit": 1,
        "picked": False,
        "locked": True,
    }
    assert (event.standings(), code_of(event.upload(claiming(1))), final.submissions.count()) == (
        [],
        "not_open",
        2,
    )
    event.act_on([Team.objects.get(name="Green")], "reinstate", reason="x")
    event.press("", "seat_finalists")
    work()
    event.press("", "reveal")
    assert event.standings("score") == [("Green", 200), ("Blue", 118), ("Red", 110)]
    assert event.standings()[1:] == [("Blue", 116), ("Red", 55)]
    event.press("", "hide_again")
    assert event.standings() == []


def test_a_pick_that_was_voided_gives_way_and_an_open_rejudge_holds_the_final(event, time_machine):
    final = event.add_blind_final()
    event.play(105)
    event.client().put(
        f"{event.api}final-entry/",
        {"submission": (cheat := event.play(900)).number},
        content_type="application/json",
    )
    event.act_on([cheat], "void", reason="x")
    batch = rejudging.start(event.phase, rejudging.judged(event.competition), "x")
    time_machine.move_to(final.starts_at)
    tick()
    assert "Final cannot begin. Rejudge 1 could change" in room(event)
    rejudging.discard(batch)
    tick()
    assert final.submissions.get().entry() == claiming(105)


def test_a_final_that_cannot_start_is_logged_once_and_starts_when_it_can(event, time_machine, caplog):
    final = event.add_blind_final()
    event.play(105)
    time_machine.move_to(final.starts_at)
    with mock.patch.object(finals, "lock_in_choices", side_effect=ZeroDivisionError):
        for _ in range(3):
            tick()
    assert (caplog.text.count("could not start"), final.submissions.count()) == (1, 0)
    tick()
    assert final.submissions.count() == 1


def test_a_blind_ladder_plays_only_what_was_chosen(ladder, time_machine):
    final = ladder.add_blind_final()
    ladder.enter(Red=50, Green=5)
    ladder.enter(Red=60)
    ladder.client().put(f"{ladder.api}final-entry/", {"submission": 1}, content_type="application/json")
    time_machine.move_to(final.starts_at)
    tick()
    runs.abandon(broken := runs.claim(), "A bug.", retry=False)
    work()
    assert "not all ready" in ladder.press("", "run_round")
    runs.retry(broken)
    work()
    ladder.press("", "run_round")
    work()
    assert {seat["metrics"]["value"] for seat in final.results.get().seats} == {50, 5, 10, 20}


def test_a_final_is_not_published_during_a_pause(ladder):
    ladder.enter(Red=50)
    ladder.play_round()
    ladder.press("", "pause_phase")
    assert "The phase is paused. Resume it" in ladder.press("", "publish_final")
