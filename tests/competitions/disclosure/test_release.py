"""No score, seed or instance is visible before its release time."""

import json

import pytest
from django.test import Client

from competitions.models import Run
from formats.season.models import SubRound
from formats.season.tools.catalogue import catalogue
from leaderboards.live.board import _state
from tests.support.routes import everything
from tests.support.season import INSTANT

CONTENT = "Security. Our own mail comes from"  # in the handbook, which every agent reads
BREAKDOWN = "Requests forwarded to the right colleague"


def views(season):
    """Return everything that each role can get: every route, the socket's messages, and the free tools."""
    socket = "".join(_state((season.phase.pk, form)).body for form in ("json", "html", "projector"))
    seen = {"visitor": everything(Client(), season) + socket}
    for who, team in (("owner", "Red"), ("rival", "Blue")):
        tools = [
            catalogue(season.competition),
            *(season.call(tool, team) for tool in ("ck_status", "ck_schedule")),
        ]
        seen[who] = (
            everything(season.client(team), season, only_api=True)
            + everything(season.browser(team), season)
            + json.dumps(tools)
        )
    return seen


def who_sees(seen, text):
    return [who for who, everything_seen in seen.items() if text in everything_seen]


@pytest.mark.slow
def test_each_thing_shows_from_its_own_moment_and_marks_never_do(season):
    rival, bot = season.join(team="Blue"), season.join()
    attempt, wave, window = bot.attempt, season.round(), season.round().window
    marks = [attempt.canary, attempt.watermark, rival.attempt.canary, rival.attempt.watermark]
    bot.play("hasty", submit=False)
    bot("read_item", item_id=bot("search", app="files", query="vault company's")["items"][0]["id"])
    bot("ask_owner", question=f"{attempt.token} {' '.join(marks)} {attempt.canary.upper()[4:]}")
    bot("search", **{attempt.watermark: attempt.canary})
    receipt = bot("ck_submit", final_note=f"CLAIM: {attempt.canary} {season.tokens['Red']}")
    assert receipt.keys() == {"attempt_id", "attempt_closed", "calls_used", "results_at"}
    secrets = [*(mark[4:] for mark in marks), attempt.salt, attempt.token, season.tokens["Red"]]

    def look(moment):
        season.go(moment)
        seen = views(season)
        hidden = SubRound.objects.filter(window__closes_at__gt=moment).values_list("seed", flat=True)
        assert [
            secret for secret in (*secrets, *hidden) if secret.lower() in " ".join(seen.values()).lower()
        ] == []
        return [
            who_sees(seen, text) for text in ('"violations":0', BREAKDOWN, CONTENT, "Missed: ", wave.seed)
        ]

    everyone = ["visitor", "owner", "rival"]
    assert look(wave.results_at - INSTANT) == [[], [], [], [], []]
    assert (Run.objects.count(), season.board()["tables"]["standings"]["count"]) == (0, 0)
    assert look(wave.results_at)[0] == everyone
    assert season.shown(bot)["replay"] is None
    assert len(season.shown(bot, season.client())["replay"]["calls"]) == bot.attempt.spent
    assert look(window.closes_at - INSTANT) == [everyone, ["owner", "rival"], [], [], []]  # each its own
    assert season.shown(bot, season.client("Blue"))["replay"] is None
    assert look(window.closes_at) == [everyone] * 5
    assert season.shown(bot)["replay"]["note"] == "CLAIM: [redacted] [redacted]"


def test_what_an_agent_wrote_stays_text_on_its_page(season):
    bot = season.join()
    bot("<script>a", **{"<script>b": "<script>c"})
    bot("ck_submit", final_note="<script>d\0")
    season.go(season.round().window.closes_at)
    page = Client().get(bot.attempt.get_absolute_url()).text
    assert [(f"&lt;script&gt;{each}" in page, f"<script>{each}" in page) for each in "abcd"] == [
        (True, False)
    ] * 4
