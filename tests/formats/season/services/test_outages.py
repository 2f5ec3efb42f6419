"""A bot does not lose its attempt because the server was down."""

from datetime import timedelta

import pytest

from formats.season.services import outages
from tests.support.season import INBOX, Bot

pytestmark = pytest.mark.both_databases

SECOND_WAVE = "s0-1-2-inbox"


def stay_up(season, since, until):
    while since <= until:
        season.clock.move_to(since, tick=False)
        outages.watch_sub_rounds()
        since += timedelta(seconds=20)


def break_down(season, minutes):
    """The server is down for that long from the sub-round's opening."""
    opens_at = season.round().opens_at
    stay_up(season, opens_at, opens_at)
    season.clock.move_to(opens_at + timedelta(minutes=minutes), tick=False)
    outages.watch_sub_rounds()


def join_second_wave(season, team="Red"):
    season.go(season.round(SECOND_WAVE).opens_at)
    return season.call("ck_join", team, round_id=SECOND_WAVE).get("code", "joined")


@pytest.mark.parametrize("minutes", [2, 60])
def test_a_bot_that_runs_out_of_time_after_an_outage_plays_again(season, minutes):
    first = season.join()
    break_down(season, minutes)
    second = season.play(SECOND_WAVE)
    season.go(season.round(SECOND_WAVE).results_at)
    assert season.shown(first)["set_aside"] == ""
    assert season.shown(first)["score"] < season.shown(second)["score"] == 100
    assert season.standings("score") == [("Red", 100)]


def test_a_bot_that_finishes_after_an_outage_has_used_its_attempt(season):
    season.join()
    break_down(season, 2)
    resumed = Bot(season, "Red", INBOX)
    assert resumed.joined["resumed"]
    resumed("ck_submit")
    assert join_second_wave(season) == "attempt_used"


def test_so_has_one_that_joined_after_the_outage(season):
    season.clock.move_to(season.round().opens_at + timedelta(minutes=2), tick=False)
    Bot(season, "Red", INBOX)
    outages.watch_sub_rounds()
    assert join_second_wave(season) == "attempt_used"


def test_so_has_one_that_runs_out_of_time_while_the_server_is_up(season):
    season.join()
    stay_up(season, season.round().opens_at, season.round().deadline_at - timedelta(seconds=1))
    season.clock.move_to(season.round().results_at, tick=False)
    outages.watch_sub_rounds()
    assert join_second_wave(season) == "attempt_used"
