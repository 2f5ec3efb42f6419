import itertools

from django.test import Client
from django.utils import timezone

from competitions.refusal import Refusal
from competitions.teams import rate_limits
from competitions.teams.rate_limits import MAX_NEW_TOKENS, MAX_WRONG_TOKENS
from tests.support.sockets import first_message


def test_an_address_that_guesses_tokens_is_slowed_and_its_neighbours_are_not(event, time_machine):
    time_machine.move_to("2031-01-01 10:00:15", tick=False)
    guesser = Client(headers={"Authorization": "Bearer podium_guess"})
    assert {guesser.get(event.api).status_code for _ in range(MAX_WRONG_TOKENS)} == {401}
    refused = guesser.get(event.api)
    assert (refused.status_code, refused["Retry-After"]) == (429, "45")
    assert Client().post(f"{event.site}sign-in/", {"token": "podium_guess"}).status_code == 429
    assert guesser.get(event.api, REMOTE_ADDR="127.0.0.2").status_code == 401
    assert event.client().get(f"{event.api}team/").status_code == 200
    time_machine.shift(45)
    assert guesser.get(event.api).status_code == 401


def test_the_connect_form_and_the_sockets_count_wrong_tokens_too(season, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    form, socket = f"{season.site}connect/", f"/ws/competitions/{season.competition.slug}/"
    for _ in range(MAX_WRONG_TOKENS - 2):
        rate_limits.wrong_token("127.0.0.1")
    assert Client().post(form, {"token": "podium_guess"}).status_code == 403
    assert first_message(socket, token="podium_guess") is not None  # as for any visitor
    refused = Client().post(form, {"token": "podium_guess"})
    assert (refused.status_code, "Try again in" in refused.text) == (429, True)
    assert first_message(socket, token="podium_guess") is None
    season.team()
    assert Client().post(form, {"token": season.tokens["Red"]}).status_code == 302
    assert None not in (first_message(socket, token=season.tokens["Red"]), first_message(socket))


def test_a_team_cannot_replace_its_token_without_end(event, time_machine):
    time_machine.move_to("2031-01-01", tick=False)
    for _ in range(MAX_NEW_TOKENS):
        event.tokens["Red"] = event.client().post(f"{event.api}team/token/").json()["token"]
    assert event.client().post(f"{event.api}team/token/").status_code == 429
    assert event.client().get(f"{event.api}team/").status_code == 200


def test_metrics_are_for_this_machine_or_for_whoever_has_their_token(db, settings):
    assert "podium_runs" in Client().get("/metrics").text
    for asked in ({"REMOTE_ADDR": "192.0.2.1"}, {"HTTP_X_FORWARDED_PROTO": "https"}):
        assert Client().get("/metrics", **asked).status_code == 404
    settings.PODIUM_METRICS_TOKEN = "secret"
    assert Client().get("/metrics").status_code == 404
    assert (
        Client().get("/metrics", REMOTE_ADDR="192.0.2.1", HTTP_AUTHORIZATION="Bearer secret").status_code
        == 200
    )


def test_a_limit_holds_for_each_of_many_keys(db, time_machine):
    time_machine.move_to("2031-01-02", tick=False)
    refused = 0
    for _, key in itertools.product(range(7), range(400)):
        try:
            rate_limits.spend(f"many-{key}", 5, "Too many.")
        except Refusal:
            refused += 1
    assert refused == 2 * 400
