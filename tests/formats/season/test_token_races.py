"""Whoever has just lost a team's token must not get a new way to play for it."""

import pytest
from django.core import signing
from django.urls import reverse

from competitions.models import Ledger, Token
from formats.season.oauth import grants


@pytest.mark.parametrize("route", ["secret address", "consent"])
def test_a_token_that_is_revoked_while_the_request_waits_makes_no_new_token(season, monkeypatch, route):
    browser, lock = season.browser(), Ledger.lock
    grants.register("app", {"client_name": "App"})
    asked = dict.fromkeys(["code_challenge", "redirect_uri_provided_explicitly", "scopes", "state"])
    request = signing.dumps(["app", asked | {"redirect_uri": "http://localhost/"}], salt=grants.REQUEST_SALT)
    path = (
        f"{season.site}connect/"
        if route == "secret address"
        else reverse("podium:consent", query={"request": request})
    )
    form = {"secret_address": "", "team": season.team().pk}
    assert browser.post(path, form).status_code in (302, 303)

    monkeypatch.setattr(
        Ledger, "lock", lambda competition: (Token.objects.all().delete(), lock(competition))[1]
    )
    assert browser.post(path, form).status_code == 403
