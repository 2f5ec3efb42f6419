"""The life of a ladder: its clock, its versions and its organizer's controls."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from competitions import tasks
from competitions.judging import referee, rulings, runs
from competitions.leases import LeaseLost
from competitions.models import Competition, Result, Ruling, Run
from competitions.phases import controls
from competitions.refusal import Refusal
from formats.ladder import services
from formats.ladder.controls import converge, follow_clock, pause, resume, run_round
from formats.ladder.models import Round
from sandboxing.contract import SandboxFailure
from scoring.plugin import SettingsError
from tests.support.clock import tick
from tests.support.entries import entry
from tests.support.event import at_once, work
from tests.support.ladder import bidding, bids_of, deliver

pytestmark = pytest.mark.both_databases


def tick_at(ladder, minutes, *, then_work=True):
    """The number of rounds after a tick that long into the phase."""
    with time_machine.travel(ladder.phase.starts_at + timedelta(minutes=minutes), tick=False):
        tick()
        while then_work and (run := runs.claim()):
            deliver(run, range(5))
    return ladder.phase.rounds.count()


def test_the_first_round_waits_for_a_bot_and_the_others_for_their_time(ladder):
    assert (tick_at(ladder, 1), ladder.board()["rounds"]["state"]) == (0, "waiting")
    ladder.wave_through("Red")
    assert [tick_at(ladder, minutes) for minutes in (2, 2, 14.99, 15, 15, 29, 30.1)] == [1, 1, 1, 2, 2, 2, 3]
    assert ladder.board()["rounds"]["next_at"] == (ladder.phase.starts_at + timedelta(minutes=45)).isoformat()


def test_a_late_round_is_not_doubled_and_missed_ones_are_not_made_up(ladder):
    ladder.wave_through("Red")
    assert [tick_at(ladder, minutes, then_work=False) for minutes in (1, 15, 30)] == [1, 1, 1]
    assert [tick_at(ladder, minutes) for minutes in (44, 44.1, 45, 60)] == [1, 2, 2, 3]
    assert [tick_at(ladder, minutes) for minutes in (601, 601.1, 602, 615)] == [4, 4, 4, 5]


@pytest.mark.django_db(transaction=True)
def test_simultaneous_ticks_start_one_round(ladder):
    ladder.wave_through("Red")
    at_once([tick] * 8)
    assert (Round.objects.count(), len(ladder.matches())) == (1, 1)


def test_rounds_end_with_the_phase_but_the_organizer_can_still_converge(make_ladder):
    ladder = make_ladder(minutes=20)
    ladder.wave_through("Red")
    assert [tick_at(ladder, minutes) for minutes in (1, 15, 30)] == [1, 2, 2]
    assert ladder.board()["rounds"]["state"] == "over"
    converge(ladder.phase, 1)
    assert [tick_at(ladder, minutes) for minutes in (31, 32)] == [3, 3]


def test_a_broken_plugin_stops_only_its_own_competition_and_is_logged_once(make_ladder, caplog, monkeypatch):
    gone, broken, sound = make_ladder(slug="gone"), make_ladder(slug="broken"), make_ladder()
    sound.wave_through("Red")
    Competition.objects.filter(slug="gone").update(schedule="gone")
    is_due = services._is_due
    monkeypatch.setattr(services, "_is_due", lambda phase: 1 / 0 if phase == broken.phase else is_due(phase))
    assert [tick_at(sound, 1), tick_at(sound, 15)] == [1, 2]
    assert [gone.phase.rounds.count(), broken.phase.rounds.count()] == [0, 0]
    assert caplog.text.count("could not start") == 1


def test_a_new_version_plays_from_the_next_round_and_keeps_the_teams_rating(ladder):
    ladder.enter(Red=50, Blue=40)
    [queued] = ladder.draw()
    ladder.enter(Red=51)
    ladder.submit(bidding("1 / 0"), "Blue")
    referee.judge(queued, tasks.sandbox())
    ladder.play_round()
    assert list(map(bids_of, ladder.matches())) == [{"Red": 50, "Blue": 40}, {"Red": 51, "Blue": 40}]
    failed = ladder.read(ladder.team("Blue").submissions.first(), "Blue")
    assert (failed["status"], "ZeroDivisionError" in failed["verdict"]) == ("failed", True)
    red = ladder.profile("Red")
    assert [point["version"] for point in red["history"]["points"]] == [1, 2]
    assert (red["standing"]["cells"]["games"], red["active_submission"]) == (
        2,
        red["versions"][1]["submission"],
    )
    assert {(rival["team"], rival["ahead"], rival["behind"]) for rival in red["head_to_head"]} == {
        (name, 2, 0) for name in ("Blue", "ten", "twenty")
    }


def test_house_bots_are_rated_once_a_match_marked_and_apart_from_a_team_of_their_name(ladder):
    ladder.enter(ten=15)
    ladder.play_round()
    assert ladder.standings("house", "games") == [("twenty", True, 1), ("ten", False, 1), ("ten", True, 1)]
    assert ladder.client("ten").get(f"{ladder.api}submissions/").json()["count"] == 1


def test_two_seats_work(make_ladder):
    ladder = make_ladder(settings={"seats": 2})
    ladder.enter(Red=50, Blue=40, Green=30)
    ladder.play_round()
    assert sorted(len(bids_of(match)) for match in ladder.matches()) == [1, 2]
    assert {games for _, games in ladder.standings("games")} == {1}


def test_a_draw_follows_the_ratings_and_repeats_from_its_record(make_ladder):
    ladder = make_ladder(settings={"seats": 2}, schedule={"plugin": "rounds", "settings": {"chance": 0}})
    ladder.wave_through(*"ABCDEFGH")
    for run in ladder.draw():
        deliver(run, [9, 0])
    winners = {
        seat["submission"] for match in ladder.matches() for seat in match["seats"] if seat["place"] == 1
    }
    ladder.draw()
    Competition.objects.update(schedule_settings={"chance": 9})
    first, second = Round.objects.all()
    assert {len(winners.intersection(lobby.seats)) for lobby in services.played_lobbies(second)} == {0, 2}
    assert (
        services.drawn_lobbies(first)
        == services.played_lobbies(first)
        != services.drawn_lobbies(second)
        == services.played_lobbies(second)
    )


def test_a_disqualified_team_is_not_drawn(ladder, admin_user):
    ladder.wave_through("Red", "Blue")
    rulings.append(Ruling(action="disqualify", team=ladder.team("Blue"), reason="test", author=admin_user))
    ladder.draw()
    assert list(bids_of(ladder.matches()[0])) == ["Red"]


def test_a_match_that_the_platform_broke_is_played_again_and_rated_once(ladder, monkeypatch):
    ladder.enter(Red="25 * 2")  # not a constant, so it needs the sandbox
    [run] = ladder.draw()
    with monkeypatch.context() as patch:
        patch.setattr(
            type(tasks.sandbox()), "start", lambda *_: (_ for _ in ()).throw(SandboxFailure("down"))
        )
        referee.judge(run, tasks.sandbox())
    assert (ladder.standings("games"), Result.objects.count()) == ([], 0)
    with time_machine.travel(timezone.now() + timedelta(seconds=5)):
        work()
    with pytest.raises(LeaseLost):
        deliver(run, range(5))
    assert {games for _, games in ladder.standings("games")} == {1}


def test_a_fault_that_the_challenge_lets_end_a_match_is_its_bug_and_holds_up_no_round(make_ladder):
    ladder = make_ladder(settings={"is_careless": True})
    ladder.wave_through("Blue")
    ladder.submit(entry("def score(): raise ValueError"))
    while run := runs.claim():
        deliver(run, range(5))
    ladder.play_round()
    assert (ladder.matches()[0]["status"], Result.objects.count()) == ("error", 0)
    assert "let one bot's fault end a run" in Run.objects.get(match=1).trouble
    assert tick_at(ladder, 15) == 2


def test_a_pause_stops_the_clock_but_not_the_organizer(ladder):
    with pytest.raises(Refusal, match="nobody could play"):
        run_round(ladder.phase)
    ladder.wave_through("Red")
    pause(ladder.phase)
    assert (tick_at(ladder, 1), ladder.board()["rounds"]["state"]) == (0, "paused")
    [run] = ladder.draw()
    with pytest.raises(Refusal, match="Round 1 is still being played"):
        run_round(ladder.phase)
    deliver(run, range(5))
    assert tick_at(ladder, 50) == 1
    resume(ladder.phase)
    assert [tick_at(ladder, 50), tick_at(ladder, 51)] == [2, 2]


def test_converging_freezes_waits_for_the_last_upload_and_plays_exactly_that_many_rounds(ladder):
    ladder.wave_through("Red")
    ladder.submit(bidding(7), "Blue")
    converge(ladder.phase, 3)
    refused = ladder.upload(bidding(1), "Green")
    assert (refused.status_code, refused.json()["error"]["code"]) == (403, "frozen")
    assert tick_at(ladder, 1, then_work=False) == 0
    work()
    assert [tick_at(ladder, minutes) for minutes in (1, 1, 1, 1, 60)] == [1, 2, 3, 3, 3]
    assert all(bids_of(match).keys() == {"Red", "Blue"} for match in ladder.matches())
    follow_clock(ladder.phase)
    controls.unfreeze(ladder.phase)
    assert (tick_at(ladder, 61), ladder.upload(bidding(1), "Green").status_code) == (4, 201)


def test_the_final_shows_only_while_it_is_published_and_follows_rulings(ladder, admin_user):
    ladder.enter(Red=50, Blue=15)
    with pytest.raises(Refusal, match="nothing to rank"):
        controls.publish_final(ladder.phase)
    ladder.play_round()
    run_round(ladder.phase)
    with pytest.raises(Refusal, match="still being played"):
        controls.publish_final(ladder.phase)
    work()
    assert list(ladder.board()["tables"]) == ["standings"]

    controls.publish_final(ladder.phase)
    final = ladder.board()["tables"]["final"]["rows"]
    assert [(row["team"], row["games"]) for row in final] == [
        (t, 2) for t in ("Red", "twenty", "Blue", "ten")
    ]
    assert (tick_at(ladder, 60), ladder.upload(bidding(1)).status_code) == (2, 403)
    with pytest.raises(Refusal, match="Withdraw it first"):
        run_round(ladder.phase)
    rulings.append(Ruling(action="void", result=Result.objects.first(), reason="test", author=admin_user))
    assert ladder.board()["tables"]["final"]["rows"][0]["games"] == 1
    assert ladder.board()["tables"]["final"]["count"] == 4

    controls.withdraw_final(ladder.phase)
    assert list(ladder.board()["tables"]) == ["standings"]


def test_an_arena_can_be_played_on_submission_against_the_house(make_ladder):
    ladder = make_ladder(scoring={"plugin": "best-score"}, schedule={"plugin": "on-submission"})
    ladder.enter(Red=15)
    assert ladder.standings("score") == [("twenty", 20), ("Red", 15), ("ten", 10)]
    assert (ladder.board()["rounds"], tick_at(ladder, 60)) == (None, 0)


@pytest.mark.parametrize(
    ("choices", "reason"),
    [
        ({"challenge": "claim"}, "at least two seats"),
        ({"challenge": "claim", "scoring": {"plugin": "best-score"}}, "task is played alone"),
        ({"scoring": {"plugin": "frontier-bounty"}}, "a challenge that is played alone"),
        ({"challenge": "territory", "settings": {"seats": 9}}, "less than or equal to 8"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused_with_the_reason(make_ladder, choices, reason):
    with pytest.raises(SettingsError, match=reason):
        make_ladder(**choices)


def test_a_schedule_can_see_earlier_results_name_its_stages_and_finish(make_ladder):
    ladder = make_ladder(
        settings={"seats": 2}, schedule={"plugin": "king-of-the-hill"}, scoring={"plugin": "tournament"}
    )
    ladder.enter(A=1, B=3, C=2)
    for _ in range(3):
        ladder.play_round()
    played = [(match["stage"], *(seat["team"] for seat in match["seats"])) for match in ladder.matches()]
    assert played == [("Challenge 1", "A", "B"), ("Challenge 2", "B", "C")]
    assert (ladder.board()["rounds"]["state"], ladder.standings()[0]) == ("over", ("B", 2))
    assert all(
        services.drawn_lobbies(each) == services.played_lobbies(each) for each in ladder.phase.rounds.all()
    )
