import random
from dataclasses import replace

import pytest
from django.test import Client
from podium_test_plugin import Auction, Golf, Shout

from challenges.lab.challenge import Lab
from competitions.judging import rejudge_previews, rejudging
from competitions.models import Competition, Result, Run, Submission
from formats.cases.services import cases
from scoring.values import Outcome
from tests.support.contest import collection, shouting
from tests.support.entries import claiming, entry
from tests.support.event import work
from tests.support.lab import bundle
from tests.support.rejudge import applied, started

pytestmark = pytest.mark.both_databases


def differences(changes):
    return [(line["team"], line["before"], line["after"]) for line in changes["results"]]


def test_a_preview_shows_scores_ranks_and_bounties_and_applying_gives_just_that(golf):
    for score, team in ((90, "Red"), (80, "Blue"), (95, "Green")):
        golf.play(score, team)
    before, seen = golf.board(), golf.read(Submission(number=1))
    golf.configure(factor=-1)
    batch = started(golf, submissions="1, 3")
    work()
    assert (golf.board()["tables"], golf.read(Submission(number=1))) == (before["tables"], seen)
    changes = rejudge_previews.preview(batch)
    assert differences(changes) == [("Red", 90, -90), ("Green", 95, -95)]
    assert [
        (row["team"], *(pair[:2] for pair in row["values"][:2])) for row in changes["tables"][0]["rows"]
    ] == [
        ("Red", (2, 1), (10, 190)),
        ("Green", (3, 2), (0, 5)),
        ("Blue", (1, 3), (10, 0)),
    ]
    assert "<ins>190</ins>" in golf.organizer.get(batch.get_absolute_url()).text
    golf.press(f"batches/{batch.pk}/", "apply")
    assert golf.standings() == [("Red", 190), ("Green", 5), ("Blue", 0)]
    assert (golf.read(Submission(number=1))["score"], Submission.objects.count()) == (-90, 3)
    assert [each.seats[0]["metrics"]["strokes"] for each in Result.objects.all()] == [90, 80, 95, -90, -95]
    assert "is applied already" in golf.press(f"batches/{batch.pk}/", "apply")
    assert "<ins>190</ins>" in golf.organizer.get(batch.get_absolute_url()).text


def test_a_discarded_rejudge_changes_nothing_and_frees_its_runs(golf):
    golf.play(90)
    golf.configure(factor=2)
    batch = started(golf)
    assert "has some of these already" in golf.press("rejudge/", "", phase=golf.phase.pk, reason="Again")
    assert "have no result yet: 1" in golf.press(f"batches/{batch.pk}/", "apply")
    golf.press(f"batches/{batch.pk}/", "discard")
    work()
    assert (golf.standings("score"), Result.objects.count(), batch.runs.get().state) == (
        [("Red", 90)],
        1,
        "cancelled",
    )
    assert differences(applied(golf)) == [("Red", 90, 180)]


def test_it_uses_no_quota_and_its_team_can_neither_see_nor_cancel_it(make_event):
    event = make_event(challenge="golf", failure_limit=1, daily_limit=2)
    submission = event.play(90)
    event.configure(least=95)
    batch = started(event)
    reply = event.client().post(f"{event.api}submissions/1/cancellation/")
    assert (reply.status_code, batch.runs.get().state, len(event.read(submission)["runs"])) == (
        409,
        "queued",
        3,
    )
    assert event.client().get(f"{event.api}team/").json()["can_submit"]
    work()
    event.press(f"batches/{batch.pk}/", "apply")
    assert (event.read(submission)["status"], event.standings()) == ("failed", [])
    assert (Submission.objects.get().finished_at, event.upload(claiming(99)).status_code) == (
        submission.finished_at,
        201,
    )


def test_an_entry_that_failed_by_a_bug_goes_on_and_counts_from_when_it_failed(golf):
    golf.configure(least=85)
    first = golf.play(80)
    golf.play(90, "Blue")
    golf.configure(least=0)
    assert differences(applied(golf, outcome="failed")) == [("Red", "failed", 80), ("Red", None, 80)]
    assert (golf.standings(), golf.read(first)["status"]) == ([("Red", 20), ("Blue", 0)], "succeeded")
    golf.configure(factor=2)
    applied(golf, team=golf.team().pk)
    assert golf.standings("score") == [("Blue", 90), ("Red", 160)]
    golf.act_on([first], "void", reason="x")
    assert golf.standings() == [("Blue", 10)]


def test_a_void_result_stays_void(golf):
    golf.act_on([first := golf.play(90)], "void", reason="x")
    golf.configure(factor=-1)
    applied(golf)
    assert golf.standings() == []
    golf.act_on([first], "restore", reason="x")
    assert golf.standings("score") == [("Red", -90)]


def test_results_of_another_version_are_flagged_until_they_are_rejudged(golf, monkeypatch):
    old = golf.play(90)
    monkeypatch.setattr(Golf, "version", "2")
    new = golf.play(80, "Blue")
    assert [golf.read(each)["outdated"] for each in (old, new)] == [True, False]
    assert "Another version of the challenge" in Client().get(old.get_absolute_url()).text
    assert "Results of an outdated version" in golf.organizer.get("/admin/desk/event/").text
    assert (applied(golf, outdated="on")["played"], golf.read(old)["outdated"]) == (1, False)
    assert "No result matches" in started(golf, outdated="on")


def test_an_entry_that_failed_its_trial_on_a_wrong_setting_is_outdated(golf):
    golf.configure(least=85)
    wronged = golf.play(80)
    assert (wronged.runs.last().purpose, rejudging.outdated(Competition.objects.get()).count()) == (
        "trial",
        0,
    )
    golf.configure(least=0)
    applied(golf, outdated="on")
    assert (golf.read(wronged)["status"], golf.standings()) == ("succeeded", [("Red", 20)])
    assert "No result matches" in started(golf, outdated="on")


def test_an_entry_that_the_screen_rejected_is_outdated_only_by_the_settings_for_entries(golf):
    wronged = golf.play(entry("import shlex\ndef score(trial): return 80"))
    golf.configure(factor=2)
    assert (wronged.status, rejudging.outdated(Competition.objects.get()).count()) == ("rejected", 0)
    Competition.objects.update(kind_settings=Competition.objects.get().kind_settings | {"imports": ["shlex"]})
    applied(golf, outdated="on")
    assert golf.standings("score") == [("Red", 160)]


def test_a_result_is_not_flagged_while_it_is_void(golf, monkeypatch):
    old = golf.play(90)
    monkeypatch.setattr(Golf, "version", "2")
    counts = []
    for action in ("void", "restore", "void"):
        golf.act_on([old], action, reason="x")
        counts.append(rejudging.outdated(Competition.objects.get()).count())
    assert counts == [0, 1, 0]


def test_a_run_that_breaks_holds_the_rejudge_until_it_is_retried(golf):
    submission = golf.play(90)
    golf.configure(gives="nan")
    batch = started(golf)
    work()
    assert "not a finite number" in golf.press(f"batches/{batch.pk}/", "apply")
    assert (golf.read(submission)["status"], golf.standings("score")) == ("succeeded", [("Red", 90)])
    golf.configure(gives="score")
    golf.press(f"batches/{batch.pk}/", "retry")
    work()
    assert "Applied" in golf.press(f"batches/{batch.pk}/", "apply")


def test_a_match_keeps_its_number_and_its_place_among_the_others(ladder, monkeypatch):
    ladder.enter(Red=50, Blue=30)
    for _ in range(2):
        ladder.play_round()
    before = ladder.standings("rating")
    assert (differences(applied(ladder)), ladder.standings("rating")) == ([], before)
    play = Auction.play

    def upside_down(self, game):
        outcome = yield from play(self, game)
        return Outcome(*({"value": -seat["value"]} for seat in outcome.seats))

    monkeypatch.setattr(Auction, "play", upside_down)
    assert ("Red", 50, -50) in differences(applied(ladder, match_numbers="1-2"))
    assert [
        (match["id"], max(match["seats"], key=lambda seat: seat["place"])["team"])
        for match in ladder.matches()
    ] == [(1, "Red"), (2, "Red")]
    assert {(each["ahead"], each["behind"]) for each in ladder.profile("Red")["head_to_head"]} == {(0, 2)}


def test_cases_count_once_each(contest, monkeypatch):
    submission = contest.play(shouting(4))
    assert contest.standings("score") == [("Red", 50)]
    judge = Shout.judge
    monkeypatch.setattr(
        Shout,
        "judge",
        lambda self, case: judge(
            self, replace(case, files={**case.files, "hidden/answer.txt": b"No walrus"})
        ),
    )
    assert differences(applied(contest)) == [("Red", "succeeded", "failed"), ("Red", "failed", "succeeded")]
    assert contest.outcomes(submission) == {"D1": "succeeded", "V1": "failed", "V2": "succeeded"}
    assert contest.standings("score") == [("Red", 50)]


def test_an_attempt_is_scored_again_from_its_calls(season):
    bot = season.play(agent="gullible")
    season.go(season.round().results_at)
    before = season.shown(bot)["score"]
    problem = season.round().problem
    problem.settings |= {"severe_penalty": 0, "severe_cap": 100}
    problem.save()
    [(_, old, new)] = differences(applied(season))
    assert (old, season.shown(bot)["score"], season.standings("score"), new > old) == (
        before,
        new,
        [("Red", new)],
        True,
    )


@pytest.mark.parametrize(
    ("typed", "cause"), [("3 to 4", "neither a number"), ("1-99999", "at most 10,000"), ("7", "No result")]
)
def test_a_selection_that_names_nothing_says_why(golf, typed, cause):
    golf.play(90)
    assert cause in started(golf, submissions=typed)


def test_the_fresh_seed_check_sets_each_teams_best_beside_its_score_on_new_seeds(make_event):
    event = make_event(
        challenge="guess", scoring={"plugin": "best-score"}, seeds=["a"], schedule={"plugin": "on-submission"}
    )
    counting = "n = {}\ndef guess(hint):\n    global n\n    n = (n + 1) % 100\n    return n\n"
    secret = random.Random("a").randrange(100)
    for start in (secret - 5, secret - 1):
        event.play(entry(counting.format(start)))
    assert "for after the event" in event.press("afterwards/", "fresh_seeds")
    event.press("", "end_now")
    event.press("afterwards/", "fresh_seeds")
    work()
    run = Run.objects.get(batch__kind="fresh_seeds")
    fresh = (random.Random(*run.seeds).randrange(100) - secret) % 100 + 1
    assert "On fresh seeds" not in Client().get(event.site).text
    event.press(f"batches/{run.batch_id}/", "publish")
    page = "".join(Client().get(event.site).text.split())
    assert f'<tdclass="number">1</td><tdclass="number">{fresh}</td>' in page
    assert (run.seeds != ["a"], event.standings("score"), Result.objects.count()) == (True, [("Red", 1)], 2)


def test_cases_that_change_meanwhile_count_as_they_are_then(contest, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Shout, "protocols", ("other",))
        assert contest.play(shouting()).status == "rejected"
    cases.add(
        contest.phase,
        collection(development=["bee"], validation=["vole", "walrus"]),
        replace_all=True,
        announcement="Mended.",
    )
    batch = started(contest)
    work()
    assert batch.runs.first().input.name == "bee"
    cases.add(contest.phase, collection(validation=["vole", "emu"]), replace_all=True, announcement="New.")
    assert differences(rejudge_previews.preview(batch)) == [
        ("Red", "agent_error", "succeeded"),
        *[("Red", None, "succeeded")] * 2,
    ]
    contest.press(f"batches/{batch.pk}/", "apply")
    work()
    assert contest.standings("score", "succeeded") == [("Red", 100, 2)]


def test_a_verified_claim_whose_check_now_fails_stops_counting(lab, monkeypatch):
    submission, play = lab.verified(bundle()), Lab.play

    def failing(self, game):
        outcome = yield from play(self, game)
        return Outcome({**outcome.seats[0], "checks_failed": 1})

    monkeypatch.setattr(Lab, "play", failing)
    assert differences(applied(lab)) == [("Red", "checks failed 0", "checks failed 1")]
    assert list(lab.groups().values()) == [[(None, "Red", 0, 0, 1)]]
    assert "An automated check has failed" in lab.record(submission)["unranked"]
