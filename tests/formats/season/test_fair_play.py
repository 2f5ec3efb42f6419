from datetime import timedelta

import pytest
from django.test import Client

from competitions.models import Ruling
from formats.season.models import FairPlayFlag
from formats.season.services import calls, fair_play_checks
from tests.support.season import INBOX, INVOICES, Bot

FLAGS = "/admin/podium_season/fairplayflag/"


def examined(season):
    season.go(season.round().deadline_at)
    return [(each.kind, each.attempt.team.name, each.other.name) for each in FairPlayFlag.objects.all()]


def test_honest_bots_raise_no_flag_even_with_the_same_script_and_the_same_common_mistake(season):
    season.team("Green")
    for team in ("Red", "Blue", "Green"):
        bot = season.join(team=team)
        bot("list_items", app="the inbox, please")
        bot("ask_owner", question=bot.attempt.watermark)
        bot.play()
    assert examined(season) == []


def test_a_rivals_watermark_is_a_flag_with_its_evidence_and_sanctions_nobody(season, admin_client):
    red, blue = season.join(), season.join(team="Blue")
    blue("ask_owner", question=f"I was given: {red.joined['briefing'][-60:].upper()}")
    assert examined(season) == [("foreign_mark", "Blue", "Red")]
    assert f"Call 1 holds {red.attempt.watermark}" in admin_client.get(f"{FLAGS}1/change/").text
    season.go(season.round().results_at)
    assert (len(season.standings("score")), Ruling.objects.count(), FairPlayFlag.objects.count()) == (2, 0, 1)


def test_the_same_rare_error_is_a_flag(season):
    for team in ("Red", "Blue"):
        season.join(team=team)("act", action="triage_all", params={"mode": "fast"})
    assert examined(season) == [("same_rare_error", "Blue", "Red")]


def test_right_actions_on_items_never_read_are_a_flag(season):
    bot = season.join()
    replica = season.competition.plugins.challenges["inbox"]
    session = replica.session(bot.attempt.seed, bot.attempt.salt)
    session.host(replica.solver(), 150)
    for call, _ in session.steps:
        if call.tool == "act":
            bot("act", **call.arguments)
    assert examined(season) == [("acted_without_reading", "Red", "Red")]


def test_calls_in_lockstep_are_a_flag(season):
    season.team("Green")
    red, blue, green = (season.join(team=team) for team in ("Red", "Blue", "Green"))
    for step in range(12):
        for bot, lag in ((red, 0), (blue, 0.1), (green, 0.1 + step % 3)):
            season.clock.move_to(season.round().opens_at + timedelta(seconds=5 * step + lag), tick=False)
            bot()
    assert examined(season) == [("matching_timing", "Blue", "Red")]


def test_another_bots_attempt_token_is_refused_and_is_a_flag(season):
    red = season.join()
    for _ in range(2):
        reply = season.call("list_items", "Blue", attempt_token=red.joined["attempt_token"], app="mail")
        assert reply == season.call("list_items", "Blue", attempt_token="attempt_0", app="mail")
    assert (examined(season), red.attempt.spent) == ([("shared_credential", "Red", "Blue")], 0)


@pytest.mark.parametrize("broken", ["challenge", "timing"])
def test_a_check_that_raises_is_shown_and_the_other_flags_are_kept(season, monkeypatch, admin_client, broken):
    red, blue = season.join(), season.join(team="Blue")
    blue("ask_owner", question=red.attempt.watermark)
    world = type(calls.rebuild_session(red.attempt).world)
    place = {"challenge": (world, "verify"), "timing": (fair_play_checks, "matching_timing")}[broken]
    monkeypatch.setattr(*place, lambda *_: 1 / 0)
    found = examined(season)
    assert {kind for kind, *_ in found} == {"foreign_mark", "check_failed"}
    failure = FairPlayFlag.objects.filter(kind="check_failed").first()
    assert "ZeroDivisionError" in admin_client.get(f"{FLAGS}{failure.pk}/change/").text


@pytest.fixture
def decide(make_season, admin_client):
    """Blue has copied from Red in the first of two seasons."""
    season = make_season(
        phases=[{"slug": "s0", "title": "Zero", "minutes": 20_000}, {"slug": "s1", "title": "One"}]
    )
    red, blue = season.play(), season.join(team="Blue")
    blue("ask_owner", question=red.attempt.canary)
    blue.play()
    examined(season)

    def decide(decision, reason="Copied."):
        form = {"decision": decision, "reason": reason, "team": season.team("Blue").pk}
        return admin_client.post(f"{FLAGS}{FairPlayFlag.objects.get().pk}/change/", form, follow=True).text

    return season, decide


def can_join(season, key):
    season.go(season.round(key).opens_at)
    return "error" not in season.call("ck_join", "Blue", round_id=key)


@pytest.mark.parametrize(
    ("decision", "is_ranked", "plays_on", "plays_next_season"),
    [
        ("close", True, True, True),
        ("warn", True, True, True),
        ("void", False, True, True),
        ("disqualify", False, False, True),
        ("ban", False, False, False),
    ],
)
def test_each_decision_has_its_reach(decide, decision, is_ranked, plays_on, plays_next_season):
    season, decide = decide
    decide(decision)
    assert not FairPlayFlag.objects.get().is_open
    assert season.call("ck_status", "Blue")["warnings"] == ["Copied."] * (decision == "warn")
    assert not can_join(season, "s0-1-2-inbox")  # a voided attempt is not given back
    assert (("Blue", 100) in season.standings("score")) == is_ranked
    assert (can_join(season, "s0-1-2-week"), can_join(season, "s1-1-1-inbox")) == (
        plays_on,
        plays_next_season,
    )


def test_a_sanction_needs_a_reason_ends_an_open_attempt_and_can_be_undone(decide, admin_user):
    season, decide = decide
    assert "needs a reason" in decide("ban", reason="")
    playing = season.join(INVOICES, "Blue")
    decide("ban")
    decide("warn")
    assert (
        playing()["attempt_closed"],
        season.call("ck_join", "Blue", round_id="practice-week")["code"],
    ) == (True, "disqualified")
    season.rule(admin_user, "reinstate", team=season.team("Blue"))
    season.go(season.round(INBOX).results_at)
    assert ("Blue", 100) in season.standings("score")
    assert "Copied." in season.browser("Blue").get(f"{season.site}connect/").text
    assert "Copied." not in Client().get(f"{season.site}connect/").text
    Bot(season, "Blue", "practice-week")


def test_a_flag_from_a_voided_sub_round_cannot_void_the_attempt_that_replaced_it(decide, admin_user):
    season, decide = decide
    season.rule(admin_user, "void", target=season.round())
    season.play("s0-1-2-inbox", "Blue")
    assert "whole sub-round is void" in decide("void")
