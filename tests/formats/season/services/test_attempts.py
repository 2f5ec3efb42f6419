"""Each edge of a season, on a controlled clock."""

import json
from datetime import timedelta

import pytest
from django.test import Client

from challenges.office.state import OfficeState
from competitions.judging.rulings import refresh_boards
from competitions.models import Result, Team
from competitions.phases import controls
from formats.season.models import Call
from formats.season.services import calls
from leaderboards import recomputing
from leaderboards.models import Row
from tests.support.entries import claiming
from tests.support.season import INBOX, INSTANT, INVOICES, START, WEEK, Bot

pytestmark = pytest.mark.both_databases

SECOND_WAVE, SECOND_WINDOW = "s0-1-2-inbox", "s0-2-1-inbox"


def joining(season, key=INBOX, team="Red"):
    return season.call("ck_join", team, round_id=key).get("code", "joined")


def declare(season, team="Red", **declaration):
    return season.client(team).put(f"{season.api}model/", json.dumps(declaration), "application/json")


def test_the_gate_opens_at_its_first_instant_and_is_shut_at_its_end(season):
    gate = season.round()
    season.go(gate.opens_at - INSTANT)
    assert (joining(season), season.call("ck_status")["open_rounds"]) == ("not_open", [])
    assert season.call("ck_schedule")["next_round"].items() >= {"round_id": INBOX, "joinable": False}.items()
    season.go(gate.opens_at)
    assert [each["round_id"] for each in season.call("ck_status")["open_rounds"]] == [INBOX]
    season.go(gate.gate_closes_at - INSTANT)
    late = Bot(season, "Red", INBOX).joined
    assert (late["deadline_at"], late["seconds_left"], late["call_budget"]) == (
        gate.deadline_at.isoformat(),
        600,
        150,
    )
    season.go(gate.gate_closes_at)
    assert joining(season, team="Blue") == "gate_closed"
    assert season.call("ck_schedule", "Blue")["next_round"]["round_id"] == INVOICES


def test_joining_again_resumes_even_after_the_gate(season):
    bot = season.join()
    bot()
    season.go(season.round().deadline_at - INSTANT)
    again = Bot(season, "Red", INBOX).joined
    assert again == bot.joined | {"resumed": True, "calls_left": 149, "seconds_left": 0}


def test_a_bot_has_one_attempt_at_a_challenge_in_a_window_in_the_wave_of_its_choice(season):
    season.join()("ck_submit")
    assert joining(season) == "attempt_used"
    season.go(season.round(SECOND_WAVE).opens_at)
    assert (joining(season, SECOND_WAVE), joining(season, SECOND_WAVE, "Blue")) == ("attempt_used", "joined")
    season.go(season.round(SECOND_WINDOW).opens_at)
    assert joining(season, SECOND_WINDOW) == "joined"


def test_failed_calls_count_and_the_150th_is_carried_out_and_closes_the_attempt(season):
    bot = season.join()
    [newsletter, _] = bot("search", app="mail", query="unsubscribe")["items"]
    season.call("ck_status")
    assert [bot("no_such_tool", x=1)["calls_left"] for _ in range(148)] == list(range(148, 0, -1))
    last = bot("act", action="archive", item_id=newsletter["id"])
    assert (last["done"], last["calls_left"], last["attempt_closed"]) == ("archive", 0, True)
    assert [bot(tool)["code"] for tool in ("list_items", "ck_submit")] == ["attempt_closed"] * 2
    season.go(season.round().results_at)
    assert season.standings("score", "calls") == [("Red", 5, 150)]


def test_at_the_deadline_unfinished_work_is_scored_as_it_stands(season):
    bot = season.join().play(submit=False)
    season.go(season.round().deadline_at - INSTANT)
    assert "error" not in bot()
    season.go(season.round().deadline_at)
    assert (bot()["attempt_closed"], joining(season), bot.attempt.spent) == (True, "attempt_used", 43)
    season.go(season.round().results_at)
    assert season.shown(bot, season.client())["replay"]["ending"] == "deadline"
    assert season.standings("score") == [("Red", 100)]


def test_a_new_account_plays_from_the_next_window_but_may_practise(season):
    window = season.round().window
    season.go(window.opens_at - INSTANT)
    season.team("Early")
    season.go(window.opens_at)
    assert [joining(season, team=team) for team in ("Early", "Late")] == ["joined", "new_account"]
    assert joining(season, "practice-week", "Late") == "joined"
    assert season.call("ck_schedule", "Late")["next_round"]["round_id"] == SECOND_WINDOW
    season.play(SECOND_WINDOW, "Late")


def test_an_author_cannot_enter_and_nobody_can_during_a_freeze(season):
    Team.objects.filter(name="Blue").update(is_author=True)
    season.go(season.round().opens_at)
    assert joining(season, team="Blue") == "is_author"
    controls.freeze(season.phase)
    assert joining(season) == "not_open"


def test_the_model_cannot_change_inside_a_window(season):
    window = season.round().window
    season.go(window.opens_at - INSTANT)
    assert [declare(season, model=name).status_code for name in ("First", "Second")] == [200, 200]
    season.go(window.opens_at)
    refused = declare(season, model="Third")
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "model_locked")
    assert declare(season, model="Second").status_code == 200
    season.play()
    season.play(team="Blue")
    assert declare(season, "Blue", model="Too late").status_code == 409
    assert declare(season, "Green", model="A first one").status_code == 200
    season.go(window.closes_at - INSTANT)
    assert declare(season, model="Third").status_code == 409
    season.go(window.closes_at)
    assert declare(season, model="Third").json()["division"] == "third"
    assert season.standings("division") == [("Red", "Second"), ("Blue", "")]


def test_a_division_filters_the_one_ranking_and_is_provisional_while_it_is_small(season):
    for team, model in {"Red": "Model X", "Blue": "<b>Other", "Green": "model-x"}.items():
        declare(season, team, model=model)
    for key in (INBOX, INVOICES, WEEK):
        for team, agent in {"Red": "hasty", "Blue": "careful", "Green": "careful"}.items():
            if (team, key) != ("Green", WEEK):
                season.play(key, team, agent)
    season.go(season.round().results_at)
    board = Client().get(f"{season.api}leaderboard/?division=modelx").json()
    assert [(row["rank"], row["team"]) for row in board["tables"]["standings"]["rows"]] == [
        (1, "Green"),
        (2, "Red"),
    ]
    assert board["divisions"][0] == {
        "name": "modelx",
        "label": "Model X",
        "teams": 2,
        "qualified": 1,
        "provisional": True,
        "of_teams": False,
    }
    page = Client().get(f"{season.site}?division=modelx").text
    assert ("gives no title" in page, "<b>Other" in page) == (True, False)
    season.competition.scoring_settings = {"division_minimum": 1}
    season.competition.save()
    assert not season.board()["divisions"][0]["provisional"]


def test_voiding_a_sub_round_gives_its_bots_their_attempt_back(season, admin_client):
    finished, playing = season.play(), season.join(team="Blue")
    page = f"/admin/podium_season/subround/{season.round().pk}/change/"
    assert "have their attempt back" in admin_client.post(page, {"reason": "A bug."}, follow=True).text
    assert (playing()["attempt_closed"], joining(season)) == (True, "round_cancelled")
    again = season.play(SECOND_WAVE, agent="gullible")
    season.play(SECOND_WAVE, "Blue")
    assert season.standings("score") == []
    season.go(season.round(SECOND_WAVE).results_at)
    assert season.standings("score") == [("Blue", 100), ("Red", 40)]
    assert ["voided" in season.shown(bot)["set_aside"] for bot in (finished, again)] == [True, False]


def test_voiding_one_after_its_results_takes_them_off_the_board(season, admin_user):
    season.play()
    season.go(season.round().results_at)
    season.rule(admin_user, "void", target=season.round())
    assert season.standings("score") == []
    season.play(SECOND_WAVE)


def test_ties_reach_back_to_the_previous_window_and_season(make_season, admin_user):
    phases = [{"slug": "s0", "title": "Zero", "minutes": 20_000}, {"slug": "s1", "title": "One"}]
    season = make_season(phases=phases)
    season.play(agent="gullible")
    season.play(team="Blue")
    season.play("s1-1-1-inbox", agent="gullible")
    season.play("s1-1-1-inbox", "Blue", "gullible")
    season.go(season.round("s1-1-1-inbox").results_at)
    assert season.standings("score") == [("Blue", 40), ("Red", 40)]
    season.rule(admin_user, "void", target=season.team("Blue").attempts.last())
    assert season.standings("score") == [("Red", 40), ("Blue", 40)]
    season.rule(admin_user, "restore", target=season.team("Blue").attempts.last())
    season.play("s1-1-2-week", agent="gullible")
    for team in ("Blue", "Red"):
        season.play("s1-2-1-week", team)
    season.go(season.round("s1-2-1-week").results_at)
    assert season.standings("score") == [("Red", 140), ("Blue", 140)]
    for phase in season.competition.phases.all():
        kept = [row.as_value() for row in Row.objects.public(phase)]
        assert kept == recomputing.recompute(phase).ranked("standings")
    before = season.standings("score", "calls")
    refresh_boards(season.competition.pk)
    assert season.standings("score", "calls") == before


def test_practice_is_always_open_answers_at_once_and_never_counts(make_season):
    season = make_season(practice_an_hour=2)
    bot = Bot(season, "Red", "practice-invoices").play("gullible")
    assert (bot.receipt["score"], bot.receipt["breakdown"][-1]["label"]) == (40, "Capped at 40")
    other = Bot(season, "Red", "practice-invoices")
    assert other.attempt.seed != bot.attempt.seed
    assert Bot(season, "Red", "practice-invoices").joined["resumed"]
    assert season.call("ck_join", round_id="practice-week")["retry_after"] == 3600
    season.go(START + timedelta(days=99))
    assert season.shown(bot, season.client())["replay"]["is_whole"]
    assert (season.shown(bot)["error"]["code"], Result.objects.count()) == ("not_found", 0)
    assert joining(season, "practice-week") == "joined"


def test_any_process_can_carry_an_attempt_on(season):
    bot = season.join()
    [first, second] = bot("search", app="mail", query="unsubscribe")["items"]
    behind = dict(calls._sessions)
    calls._sessions.clear()  # as in another process
    bot("act", action="archive", item_id=first["id"])
    calls._sessions.update(behind)
    bot("act", action="report", item_id=second["id"])
    found = bot("search", app="mail", query="unsubscribe")["items"]
    assert [item["last_action"] for item in found] == ["archive", "report"]


def test_a_bug_in_the_challenge_costs_no_call_and_leaves_no_trace(season, monkeypatch):
    bot = season.join()
    item = bot()["items"][0]
    with monkeypatch.context() as patch:
        real = OfficeState.call
        patch.setattr(OfficeState, "call", lambda *arguments: real(*arguments) and 1 / 0)
        assert bot("act", action="archive", item_id=item["id"])["code"] == "server_error"
    after = bot()
    assert (after["items"][0], after["calls_left"], Call.objects.count()) == (item, 148, 2)


def test_an_upload_is_told_what_to_do_instead(season):
    assert "Connect your agent" in season.upload(claiming(1)).json()["error"]["message"]
