import re

import pytest
from django.test import Client

from competitions import blobs
from competitions.judging import rejudging, runs
from competitions.models import Result, Run
from competitions.phases import controls, timing
from competitions.refusal import Refusal
from formats.ladder.controls import run_round
from formats.tournament.services.playing import advance_stages
from leaderboards.archive import making
from leaderboards.archive.checking import Checker
from scoring.plugin import SettingsError
from tests.support.admin import ADMIN, Form, change
from tests.support.event import work
from tests.support.ladder import bidding, deliver
from tests.support.tournament import stage

KNOCKOUT = "single-elimination"
FOUR = {"A": 40, "B": 30, "C": 20, "D": 10}
PLAYED = [("Semi-final 1", "A", "D", "A"), ("Semi-final 2", "B", "C", "B"), ("Final", "A", "B", "A")]


@pytest.fixture
def knockout(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=1), **FOUR)
    cup.begin(KNOCKOUT)
    return cup


@pytest.mark.slow
def test_groups_lead_to_a_knockout_whose_archive_verifies(make_cup):
    cup = make_cup(
        stage("round-robin", groups=2, games=1), stage(KNOCKOUT, admits=4, games=1), **FOUR, E=5, F=1
    )
    cup.begin("round-robin")
    cup.submit(bidding(99), "D")  # too late for the groups
    cup.play_on()
    assert cup.standings("group", "points") == [
        ("A", "A", 2),
        ("B", "B", 2),
        ("C", "B", 1),
        ("D", "A", 1),
        ("E", "A", 0),
        ("F", "B", 0),
    ]
    cup.begin(KNOCKOUT)
    cup.play_on()
    assert cup.results() == [
        ("Semi-final 1", "A", "C", "A"),
        ("Semi-final 2", "B", "D", "D"),
        ("Final", "A", "D", "D"),
    ]
    assert cup.standings("result") == [
        ("D", "Winner"),
        ("A", "Second"),
        ("B", "Out: Semi-final"),
        ("C", "Out: Semi-final"),
    ]
    errors = [cup.upload(bidding(1), team).json()["error"] for team in "AE"]
    assert [each["code"] for each in errors] == ["not_open", "not_admitted"]
    for path in (
        "bracket/",
        "bracket/?phase=round-robin",
        "bracket/projector/",
        "bracket/3/",
        "",
        "rules/?phase=round-robin",
    ):
        assert Client().get(cup.site + path).status_code == 200
    game = re.search(r'href="([^"]+)">Watch game 1', Client().get(f"{cup.site}bracket/3/").text)[1]
    assert "Final, game 1" in Client().get(game).text

    timing.end_now(cup.stage(KNOCKOUT))
    making.reveal_seeds(cup.competition)
    making.make(cup.competition)
    cup.competition.refresh_from_db()
    checker = Checker(blobs.read(cup.competition.archive))
    assert [*checker.check_ledger(), *checker.check_boards()] == []


def test_a_pair_of_games_shares_its_seed_with_the_seats_swapped(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=4), A=2, B=1)
    cup.begin(KNOCKOUT)
    cup.play_on()
    played = [
        (run.seeds, [seat.submission.team.name for seat in run.seats.all()])
        for run in cup.stage(KNOCKOUT).runs.all()
    ]
    assert [seats for _, seats in played] == [["A", "B"], ["B", "A"], ["A", "B"]]  # 3-0 decides it
    assert played[0][0] == played[1][0] != played[2][0]


def test_swiss_rounds_follow_each_other_and_keep_their_pairs_after_a_ruling(make_cup):
    cup = make_cup(stage("swiss", games=1), **FOUR, E=5)
    cup.begin("swiss")
    cup.play_on()
    before = cup.results()
    assert (len(before), cup.bracket()["winner"], cup.standings()[0]) == (9, "A", ("A", 3))
    cup.act_on([cup.team("A")], "disqualify", reason="x")
    cup.play_on()
    assert [each[:3] for each in cup.results()] == [each[:3] for each in before]
    assert ("A" in [each[-1] for each in cup.results()], cup.bracket()["status"]) == (False, "over")


def test_a_stage_waits_for_a_ladders_final_and_is_seeded_from_it(make_cup):
    ladder = {
        "slug": "ladder",
        "title": "Ladder",
        "minutes": 60,
        "schedule": {"plugin": "rounds"},
        "scoring": {"plugin": "ladder"},
    }
    cup = make_cup(ladder, stage(KNOCKOUT, games=1), A=2, B=1)
    cup.begin("ladder")
    cup.play(bidding(50), "B")
    run_round(cup.stage("ladder"))
    work()
    cup.begin(KNOCKOUT)
    assert (
        "The final of Ladder has not been published"
        in cup.organizer.get("/admin/desk/tournament/stages/").text
    )
    controls.publish_final(cup.stage("ladder"))
    cup.play_on()
    assert cup.results() == [("Final", "B", "A", "B")]


@pytest.mark.slow
def test_an_organizer_seeds_by_hand_and_can_draw_again(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=1), **FOUR)
    page = cup.press("stages/", "", seeds="d\nAa")
    assert ("There is no team &#x27;Aa&#x27;" in page, "d\nAa</textarea>" in page) == (True, True)
    cup.press("stages/", "", seeds=" d \r\n\r\nA")
    cup.begin(KNOCKOUT)
    cup.play_on()
    assert cup.results()[:2] == [("Semi-final 1", "D", "C", "C"), ("Semi-final 2", "A", "B", "A")]
    assert (
        "so its games cannot change"
        in change(cup.organizer, cup.competition, phases_1_schedule_settings__games=3).text
    )
    timing.pause(cup.stage(KNOCKOUT))
    cup.press("stages/", "discard")
    advance_stages()
    assert (cup.bracket()["status"], cup.standings()) == ("waiting", [])
    cup.press("stages/", "", seeds="")
    timing.resume(cup.stage(KNOCKOUT), gives_time_back=False)
    cup.play_on()
    assert cup.results() == PLAYED


def test_a_game_that_the_platform_loses_or_a_ruling_voids_is_played_again(knockout):
    runs.abandon(lost := runs.claim(), "The worker died.", retry=False)
    knockout.play_on()
    assert [each[-1] for each in knockout.results()] == [None, "B", None]
    runs.retry(lost)
    deliver(runs.claim(), [0, 1])
    knockout.play_on()
    assert knockout.results()[2] == ("Final", "D", "B", "B")

    form = {"action": "void", "result": Result.objects.get(run=lost).pk, "reason": "x"}
    page = knockout.organizer.post(f"{ADMIN}ruling/add/", form).text
    assert ("Final (D v B) no longer stands" in page, knockout.bracket()["winner"]) == (True, "B")
    knockout.organizer.post(f"{ADMIN}ruling/add/", form | {"shown": Form(page).values["shown"]})
    knockout.play_on()
    assert knockout.results() == PLAYED


def test_a_disqualification_shows_what_it_changes_and_a_reinstatement_undoes_it(knockout):
    knockout.play_on()
    form = {"action": "disqualify", "_selected_action": knockout.team("A").pk}
    page = knockout.organizer.post(f"{ADMIN}team/", form).text
    assert "Semi-final 1 (A v D) was won by A, and will be a walkover for D." in page
    assert ("Final (A v B) no longer stands" in page, "Semi-final 2" in page) == (True, False)
    knockout.act_on([knockout.team("A")], "disqualify", reason="x")
    knockout.play_on()
    assert knockout.results()[2] == ("Final", "D", "B", "B")
    assert superseded(knockout) == ["A D", "A B"]
    count = Run.objects.count()
    page = knockout.organizer.post(f"{ADMIN}team/", form | {"action": "reinstate"}).text
    assert ("was a walkover for D, and will be won by A" in page, "(A v B) stands again" in page) == (
        True,
        True,
    )
    knockout.act_on([knockout.team("A")], "reinstate", reason="x")
    knockout.play_on()
    assert (knockout.results(), Run.objects.count()) == (PLAYED, count)
    assert (superseded(knockout), knockout.board()["matches"][0]["teams"]) == (["D B"], ["A", "B"])
    rivals = Client().get(f"{knockout.api}teams/{knockout.team('D').pk}/").json()["head_to_head"]
    assert [each["team"] for each in rivals] == ["A"]


def superseded(cup):
    matches = Client().get(f"{cup.api}matches/").json()["results"][::-1]
    return [" ".join(seat["team"] for seat in each["seats"]) for each in matches if each["superseded"]]


def test_a_stage_keeps_admitting_the_teams_of_its_draw(make_cup):
    cup = make_cup(stage(KNOCKOUT, admits=2), stage("swiss"), **FOUR)
    cup.begin(KNOCKOUT)
    cup.act_on([cup.team("A")], "disqualify", reason="x")
    assert [cup.upload(bidding(1), team).status_code for team in "BC"] == [201, 403]


def test_a_change_of_schedule_keeps_the_settings_that_both_have(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=4))
    change(
        cup.organizer,
        cup.competition,
        phases_1_schedule="swiss",
        phases_1_schedule_settings__hold_results="on",
    )
    stored = cup.stage(KNOCKOUT).schedule_settings
    assert (stored["games"], stored["hold_results"], "extra_pairs" in stored) == (4, True, False)


def test_a_disqualified_teams_queued_games_are_not_played(knockout):
    knockout.act_on([knockout.team("A")], "disqualify", reason="x")
    knockout.play_on()
    assert not knockout.stage(KNOCKOUT).runs.filter(seats__submission__team__name="A").exists()


def test_a_rejudge_shows_which_matches_it_changes(knockout):
    knockout.play_on()
    phase = knockout.stage(KNOCKOUT)
    batch = rejudging.start(
        phase, rejudging.judged(phase.competition).filter(stage_name="Semi-final 2, game 1"), "x"
    )
    deliver(runs.claim(), [0, 1])
    page = knockout.organizer.get(batch.get_absolute_url()).text
    assert ("was won by B, and will be won by C" in page, "Final (A v B) no longer stands" in page) == (
        True,
        True,
    )
    knockout.press(f"batches/{batch.pk}/", "apply")
    knockout.play_on()
    assert knockout.results()[2] == ("Final", "A", "C", "A")


@pytest.mark.slow
def test_held_matches_are_revealed_one_by_one_and_in_order(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=1, hold_results=True), **FOUR)
    cup.begin(KNOCKOUT)
    cup.play_on()
    assert [match["status"] for match in cup.bracket()["matches"]] == ["held", "held", "waiting"]
    assert "or is still being played" in cup.press("stages/", "reveal", slots="2")
    assert "Revealed Semi-final 2: B v C" in cup.press("stages/", "reveal", slots="1")
    assert cup.results() == [("Semi-final 1", "A", "D", None), PLAYED[1], ("Final", "", "B", None)]
    assert cup.standings("won")[0] == ("B", 1)
    timing.end_now(cup.stage(KNOCKOUT))
    with pytest.raises(Refusal, match="have not been revealed"):
        making.reveal_seeds(cup.competition)
    change(cup.organizer, cup.competition, phases_1_schedule_settings__hold_results=None)
    advance_stages()
    assert (cup.results(), cup.bracket()["winner"], cup.standings("won")[0]) == (PLAYED, "A", ("A", 2))


def test_a_frozen_board_hides_a_stages_games_from_their_own_teams_too(make_cup):
    cup = make_cup(stage(KNOCKOUT, games=1), **FOUR)
    cup.begin(KNOCKOUT)
    work()
    controls.freeze_board(cup.stage(KNOCKOUT))
    cup.play_on()
    assert "Final" not in cup.client("A").get(f"{cup.api}matches/").text
    controls.reveal(cup.stage(KNOCKOUT))
    advance_stages()
    assert cup.results() == PLAYED


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"blind": True}, "cannot be blind"),
        ({"scoring": {"plugin": "ladder"}}, "needs the scoring 'tournament'"),
        ({"problem_settings": {"task": {"seats": 3}}}, "needs a game with 2 seats, not 3"),
        ({"ranked_by": "later"}, "which is no phase before it"),
    ],
)
def test_a_stage_that_cannot_work_is_refused(make_cup, changes, message):
    with pytest.raises(SettingsError, match=message):
        make_cup(stage(KNOCKOUT) | changes)
