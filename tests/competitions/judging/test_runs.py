from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.utils import timezone

from challenges.runtime.driver import Report
from competitions.judging import referee, runs
from competitions.leases import LeaseLost
from competitions.models import Result, Run, Submission
from competitions.schedules.contract import RETRIES
from podium.plugin import PythonFile
from sandboxing.contract import Sandbox, SandboxFailure
from scoring.values import Outcome
from tests.support.entries import claiming, entry
from tests.support.event import at_once, work
from tests.support.waiting import until

pytestmark = pytest.mark.both_databases


class OutOfOrder(Sandbox):
    name = "out of order"

    def start(self, program):
        raise SandboxFailure("The host is out of namespaces.")


def scored(value):
    return Report(outcome=Outcome(value=value))


def scoring_runs(event, *teams):
    """Submit for each team, and claim the runs that count."""
    claimed = []
    for team in teams:
        event.submit(0, team)
        while (run := runs.claim()).purpose != "score":
            runs.finish(run, Report())
        claimed.append(run)
    return claimed


def test_a_result_names_all_that_made_it(event):
    submission = event.play(150)
    result = Result.objects.get()
    assert (result.number, result.challenge, result.challenge_version) == (1, "claim", "1")
    assert (result.settings, result.seeds) == ({"budget_seconds": 60, "has_bug": False}, event.phase.seeds)
    assert result.seats == [
        {
            "team": submission.team_id,
            "submission": 1,
            "digest": submission.digest,
            "division": None,
            "subject": "",
            "metrics": {"value": 150},
        }
    ]


def test_the_ledger_cannot_be_edited(event):
    event.play(150)
    result = Result.objects.get()
    for change in (result.save, result.delete, Result.objects.all().delete, event.phase.results.update):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_a_worker_whose_lease_was_swept_cannot_renew_or_commit(event):
    [stale] = scoring_runs(event, "Red")
    runs.sweep()
    assert runs.claim() is None

    with time_machine.travel(timezone.now() + timedelta(seconds=21)):
        runs.sweep()
        fresh = runs.claim()
        assert (fresh.pk, runs.renew(stale), runs.renew(fresh)) == (stale.pk, False, True)
        with pytest.raises(LeaseLost):
            runs.finish(stale, scored(999))
        runs.finish(fresh, scored(101))
        with pytest.raises(LeaseLost):
            runs.finish(fresh, scored(101))
    assert (Result.objects.count(), event.standings()) == (1, [("Red", 1)])


@pytest.mark.django_db(transaction=True)
def test_a_run_longer_than_its_lease_keeps_it(event, settings, monkeypatch):
    settings.PODIUM_LEASE_SECONDS = 0.2

    def outlast_two_leases(*arguments):
        for _ in range(4):
            clock.shift(0.1)
            until(
                Run.objects.filter(
                    state="running", due_at__gt=timezone.now() + timedelta(seconds=0.15)
                ).exists
            )
            runs.sweep()

    monkeypatch.setattr(PythonFile, "screen", outlast_two_leases)
    with time_machine.travel(timezone.now(), tick=False) as clock:
        event.play(101)
    assert list(Run.objects.values_list("tries", "status")) == [(1, "succeeded")] * 3


@pytest.mark.django_db(transaction=True)
def test_workers_that_claim_together_never_share_a_run(event):
    for team in "ABCDE":
        event.submit(101, team)
    claimed = [run.pk for run in at_once([runs.claim] * 12) if run]
    assert len(claimed) == len(set(claimed)) == 5


@pytest.mark.django_db(transaction=True)
def test_workers_that_finish_together_never_pay_a_step_twice(event):
    claimed = scoring_runs(event, *"ABCDEFGH")
    at_once([partial(runs.finish, run, scored(200 + index // 2)) for index, run in enumerate(claimed)])
    assert sum(points for _, points in event.standings()) == 103 * 104 // 2
    assert list(Result.objects.values_list("number", flat=True)) == list(range(1, 9))


def test_the_platforms_failure_is_retried_then_parked_and_costs_nothing(make_event):
    event = make_event(cooldown_seconds=1800, failure_limit=1)
    submission = event.submit(claiming("100 + 1"))  # not a constant, so it needs the sandbox
    for minutes in range(RETRIES + 1):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes), tick=False):
            referee.judge(runs.claim(), OutOfOrder())
            assert runs.claim() is None

    shown = event.read(submission)
    assert shown["status"] == "error"
    assert "costs the team nothing" in shown["verdict"]
    assert "namespaces" in Run.objects.get().trouble
    with time_machine.travel(Submission.objects.get().finished_at, tick=False):
        assert event.client().get(f"{event.api}team/").json()["can_submit"]

    assert runs.retry(Run.objects.get())
    work()
    assert (event.read(submission)["status"], event.standings()) == ("succeeded", [("Red", 1)])


def test_a_challenges_bug_is_parked_at_once_and_costs_nothing(make_event):
    event = make_event(settings={"has_bug": True}, failure_limit=1)
    assert event.play(101).status == "error"
    assert Run.objects.get(state="broken").tries == 1
    assert event.upload(claiming(101)).status_code == 201


def test_a_dead_workers_run_is_next_in_line_even_with_no_sweeper(event):
    [dead] = scoring_runs(event, "Red")
    event.submit(101, "Blue")
    with time_machine.travel(timezone.now() + timedelta(seconds=21)):
        assert runs.claim().pk == dead.pk


def test_a_challenge_that_was_uninstalled_holds_up_nobody_else(make_event):
    gone, other = make_event("gone"), make_event("other")
    stranded = gone.submit(101)
    gone.competition.problems.update(challenge="uninstalled")
    assert other.play(101).status == "succeeded"
    assert list(stranded.runs.values_list("state", "tries")) == [("queued", 0)]


def test_a_failed_trial_ends_the_submission_with_one_result(event):
    event.play(entry("def score(trial): return 1 // (not trial)"))
    assert list(Run.objects.values_list("purpose", "status")) == [
        ("screen", "succeeded"),
        ("trial", "failed"),
    ]
    assert (Result.objects.get().status, event.standings()) == ("failed", [])


def test_stored_json_comes_back_as_it_went_in(event):
    """The first metric is the score, and an agent may send anything."""
    [run] = scoring_runs(event, "Red")
    metrics = {"zebra": 1e300, "a": -0.0, "\0": 2**70}
    run.seats.update(metrics=metrics)
    assert repr(run.seats.get().metrics) == repr(metrics)
