import logging
import re
import sys
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from competitions.teams import tokens
from podium.log_redaction import without_tokens


def make(event, browser, **fields):
    page = browser.post(f"{event.site}team/tokens/", {"name": "Laptop", "days": "", **fields}, follow=True)
    return re.search(r"podium_[\w-]+", page.text)[0]


def bearing(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def test_one_token_is_revoked_while_the_others_work_and_a_rival_can_do_nothing(event):
    browser, page = event.browser(), f"{event.site}team/tokens/"
    laptop, server = make(event, browser), make(event, browser, name="Server")
    revoke = {"revoke": event.team().tokens.get(name="Laptop").pk}
    for other in (event.browser("Blue"), Client()):
        assert "Server" not in other.post(page, revoke, follow=True).text
    assert bearing(laptop).get(f"{event.api}team/").status_code == 200
    browser.post(page, revoke)
    assert [bearing(each).get(f"{event.api}team/").status_code for each in (laptop, server)] == [401, 200]


def test_a_token_expires_and_cannot_be_traded_for_one_that_does_not(event, time_machine):
    token = make(event, event.browser(), days="1")
    assert bearing(token).get(f"{event.api}team/").status_code == 200
    assert "cannot manage" in bearing(token).post(f"{event.api}team/token/").text
    assert [
        Client().post(path, {"token": token}).status_code for path in ("/sign-in/", f"{event.site}sign-in/")
    ] == [403, 403]
    time_machine.move_to(timezone.now() + timedelta(days=1))
    assert "has expired" in bearing(token).get(f"{event.api}team/").text


def test_a_token_for_playing_only_calls_tools(season):
    token = make(season, season.browser(), play_only="on")
    assert (
        bearing(token).post(f"{season.api}tools/ck_status/", content_type="application/json").status_code
        == 200
    )
    for reply in (bearing(token).put(f"{season.api}model/"), bearing(token).get(f"{season.api}attempts/")):
        assert "only for playing" in reply.text
    assert Client().post(f"{season.site}connect/", {"token": token}).status_code == 403


@pytest.mark.parametrize("fields", [{"name": " "}, {"name": "a" * 81}, {"name": "a\0"}, {"days": "-1"}, {}])
def test_a_bad_form_or_one_token_too_many_is_refused(event, monkeypatch, fields):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 2 if fields else 1)
    reply = event.browser().post(f"{event.site}team/tokens/", {"name": "Laptop", "days": "", **fields})
    assert (reply.status_code, event.team().tokens.count()) == (409, 1)


def test_no_token_reaches_the_log(settings):
    token = tokens.new_token()
    try:
        raise ValueError(token)
    except ValueError:
        record = logging.LogRecord("", logging.ERROR, "", 0, "GET /mcp/t/%s", (token,), sys.exc_info())
    assert settings.LOGGING["handlers"]["console"]["filters"] == [without_tokens]
    without_tokens(record)
    assert logging.Formatter().format(record).count("[token]") == 2
    assert token not in logging.Formatter().format(record)
