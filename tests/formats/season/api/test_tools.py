"""The tools over REST, and what bad arguments get."""

import json

import jsonschema
import pytest
from django.test import Client

from challenges.office.tools import TOOLS
from formats.season.tools import dispatch
from tests.support.season import Bot

pytestmark = pytest.mark.both_databases


def post(season, tool, body):
    content = body if isinstance(body, str | bytes) else json.dumps(body)
    return season.client().post(f"{season.api}tools/{tool}/", content, "application/x-www-form-urlencoded")


def nested(depth):
    return "[" * depth + "]" * depth


def test_the_same_calls_work_and_the_examples_fit_the_schemas(season):
    listed = {tool["name"]: tool for tool in Client().get(f"{season.api}tools/").json()}
    joined = post(season, "ck_join", {"round_id": "practice-week"}).json()
    assert joined["game_tools"] == list(listed)[4:]
    assert (joined["game_tool_details"], joined["apps"][0]) == (
        list(listed.values())[4:],
        {"app": "calendar"},
    )
    for tool in TOOLS:
        jsonschema.validate({"attempt_token": "a", **tool.example}, listed[tool.name]["input_schema"])
    result = post(
        season, "list_items", {"attempt_token": joined["attempt_token"], "app": "mail", "page": "1"}
    ).json()
    assert (len(result["items"]), result["calls_left"], result["seconds_left"]) == (6, 149, 900)
    assert post(season, "ck_status", "").json()["attempts"][0]["status"] == "open"
    assert Client().post(f"{season.api}tools/ck_status/").status_code == 401


@pytest.mark.parametrize(
    ("tool", "arguments", "says", "is_counted"),
    [
        ("read_item", "", "item_id: Field required", True),
        ("read_item", ', "item_id": 7', "item_id: Input should be a valid string", True),
        ("read_item", ', "item_id": "a", "id": 1', "id: Extra inputs", True),
        ("read_item", ', "item_id": "\\u0000"', "Take ids from list_items", True),
        ("list_items", f', "app": "mail", "page": {10**400}', "page: Input should be less", True),
        ("list_items", ', "app": "mail", "page": NaN', "finite numbers", True),
        ("search", f', "app": "mail", "query": "{"x" * 500_000}"', "The limit is 16,000", True),
        ("act", f', "action": "pay", "params": {nested(100)}', "nested more than 8 deep", True),
        ("act", f', "action": "pay", "params": "{nested(5000)}"', "params: Input should be", True),
        ("act", f', "params": {nested(100_000)}', "Send one JSON object", False),
        ("search", f', "query": "{"x" * 2**21}"', "over 1 MiB", False),
        ("search", ', "query": "\\ud800"', "Send one JSON object", False),
        ("search", ",,", "Send one JSON object", False),
        ("x" * 300, "", "has no tool", True),
        ("ck_submit", f', "final_note": "{"x" * 4001}"', "Shorten it to 4,000", False),
        ("ck_submit", ', "final_note": 5', "final_note: Input should be a valid string", False),
        ("ck_join", "", "round_id: Field required", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_arguments_get_a_short_error_that_says_what_to_do(season, tool, arguments, says, is_counted):
    bot = Bot(season, "Red", "practice-inbox")
    reply = post(season, tool, f'{{"attempt_token": "{bot.joined["attempt_token"]}"{arguments}}}')
    error = reply.json()["error"]
    assert (400 <= reply.status_code < 500, len(reply.content) < 2000) == (True, True)
    assert says in error["message"]
    if error["code"] == "invalid_arguments":
        assert error["expected"]["properties"].keys() >= error["example"].keys() != set()
    assert bot()["calls_left"] == 149 - is_counted
    assert bot("ck_submit", final_note="x" * 4000)["score"] == 0
    season.go(bot.attempt.deadline_at)
    assert season.shown(bot, season.client())["status"] == "scored"


@pytest.mark.parametrize("token", [None, 5, "", "\0", "é" * 99])
def test_a_missing_or_wrong_attempt_token_points_to_ck_join(season, token):
    assert (
        "ck_join"
        in post(season, "list_items", {"app": "mail", "attempt_token": token}).json()["error"]["message"]
    )


def test_an_unknown_tool_or_round_names_the_known_ones(season):
    assert "ck_join" in season.call("join")["expected"]
    assert "ck_schedule" in season.call("ck_join", round_id="inbox")["error"]


def test_a_flood_is_refused_and_costs_no_budget(season, monkeypatch):
    monkeypatch.setattr(dispatch, "MAX_CALLS_PER_MINUTE", 3)
    bot = Bot(season, "Red", "practice-inbox")
    replies = [
        post(season, "list_items", {"attempt_token": bot.attempt.token, "app": "mail"}) for _ in range(3)
    ]
    assert ([reply.status_code for reply in replies], replies[-1]["Retry-After"]) == ([200, 200, 429], "60")
    assert bot.attempt.spent == 2


def test_a_competition_that_takes_uploads_has_no_tools(event):
    assert Client().get(f"{event.api}tools/").json() == []
    assert "takes uploads" in post(event, "ck_status", {}).json()["error"]["message"]
