"""The order in which workers take runs."""

import pytest
from celery import current_app
from django.utils import timezone

from challenges.runtime.driver import Report
from competitions import tasks
from competitions.judging import runs, workers
from competitions.models import Run, Worker
from formats.ladder.controls import run_round
from scoring.values import Outcome
from tests.support.contest import shouting
from tests.support.ladder import bidding

pytestmark = pytest.mark.both_databases


def served(count):
    """Claim and finish the next runs one by one, as a single worker would."""
    done = []
    for _ in range(count):
        done.append(run := runs.claim())
        metrics = {each.name: 1 for each in run.phase.plugins.challenges["task"].metrics}
        runs.finish(
            run,
            Report() if run.purpose == "screen" else Report(outcome=Outcome(*[metrics] * run.seats.count())),
        )
    return done


def teams_of(done):
    return [run.submission.team.name if run.submission else "round" for run in done]


def test_a_flood_holds_another_team_up_by_one_entry(make_event):
    event = make_event(in_flight_limit=0)
    for _ in range(30):
        event.submit(1, "Flood")
    served(30)
    late = event.submit(1, "Late")
    assert event.read(late, "Late")["queue_position"] == 2
    assert teams_of(served(7)) == ["Flood"] * 3 + ["Late"] * 3 + ["Flood"]
    assert list(event.competition.results.values_list("run__submission__number", flat=True)) == [
        *range(1, 12),
        31,
    ]


@pytest.mark.django_db(transaction=True)
def test_a_slot_plays_an_entrys_stages_without_waking_another(event, monkeypatch):
    event.submit(1)
    monkeypatch.setattr(current_app._get_current_object(), "send_task", (sent := []).append)
    tasks.work_until_idle()
    assert (event.competition.submissions.get().status, sent) == ("succeeded", [])


@pytest.mark.django_db(transaction=True)
def test_a_stage_that_a_slot_has_just_queued_still_waits_its_turn_and_can_be_cancelled(event):
    first, second = event.submit(1, "First"), event.submit(1, "Second")
    screening, queued = runs.claim(), []
    tasks.work(queued)
    runs.finish(screening, Report())
    assert [(run.submission_id, run.purpose) for run in queued] == [(second.pk, "trial")]
    assert runs.claim(just_queued=queued).submission == first
    runs.cancel(queued[0])
    assert runs.claim(just_queued=queued) is None


def test_teams_with_many_cases_take_turns(make_contest):
    words = {"validation": [f"word{number}" for number in range(30)]}
    contest = make_contest(words=words, schedule={"parallel": 0})
    contest.submit(shouting(), "First")
    served(11)
    contest.submit(shouting(), "Second")
    assert teams_of(served(7)) == ["Second"] + ["First", "Second"] * 3


def test_a_large_round_lets_an_upload_through(ladder):
    ladder.wave_through(*(f"Bot {number}" for number in range(25)))
    run_round(ladder.phase)
    ladder.submit(bidding(1), "New")
    assert teams_of(served(4)) == ["round", "New", "New", "round"]


def test_a_rejudge_waits_for_every_team(event):
    event.play(101)
    event.press("rejudge/", "", phase=event.phase.pk, reason="A bug.")
    assert Run.objects.filter(state="queued").exclude(batch=None).exists()
    event.submit(102, "Blue")
    assert [run.batch_id for run in served(3)] == [None] * 3


def test_the_control_room_says_when_no_worker_has_the_challenge_or_one_has_another_version(event):
    Worker.objects.create(name="far", slots=2, seen_at=timezone.now(), challenges={"warehouse": "1"})
    assert "No worker has the challenge claim" in event.organizer.get("/admin/desk/event/").text
    Worker.objects.update(challenges={"claim": "0"})
    assert list(workers.mismatches(event.competition)) == [
        "far has version 0 of claim, and the server has 1."
    ]
    event.submit(101)
    runs.claim("far")
    assert workers.idle_slots() == 1
