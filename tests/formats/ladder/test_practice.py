from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from competitions.models import Result
from competitions.phases import controls
from tests.support.event import work


@pytest.fixture
def duel(make_ladder):
    ladder = make_ladder(settings={"seats": 2}, practice_limit=2)
    ladder.enter(Red=50, Blue=60)
    return ladder


def opponents(ladder, team="Red"):
    return {
        each["name"]: each["submission"]
        for each in ladder.client(team).get(f"{ladder.api}practice/").json()["opponents"]
    }


def challenge(ladder, submission):
    return ladder.client().post(
        f"{ladder.api}practice/matches/", {"opponent": submission}, content_type="application/json"
    )


def accept(ladder, team):
    ladder.client(team).put(f"{ladder.api}practice/", {"willing": True}, content_type="application/json")


def test_a_team_plays_a_willing_rival_unrated_and_unseen(duel):
    assert list(opponents(duel)) == ["ten (house)", "twenty (house)", "Your submission 1"]
    assert challenge(duel, 2).status_code == 400
    accept(duel, "Blue")
    board, url = duel.board(), challenge(duel, opponents(duel)["Blue"]).json()["url"]
    work()
    match = duel.client("Blue").get(url).json()
    assert {seat["team"]: (seat["place"], seat["log"]) for seat in match["seats"]} == {
        "Red": (2, None),
        "Blue": (1, ""),
    }
    assert (duel.board(), Result.objects.count(), duel.matches()) == (board, 0, [])
    assert [each.get(url).status_code for each in (Client(), duel.client("Green"), duel.organizer)] == [
        404,
        404,
        200,
    ]


def test_a_team_plays_its_earlier_version_from_its_page(duel):
    duel.enter(Red=70)
    page = duel.browser().post(f"{duel.site}practice/", {"opponent": 1}, follow=True)
    work()
    assert "Not rated" in page.text
    [match] = duel.client().get(f"{duel.api}practice/matches/").json()["results"]
    assert sorted(seat["metrics"]["value"] for seat in match["seats"]) == [50, 70]
    assert (
        match["page_url"].removeprefix("http://testserver")
        in duel.browser().get(f"{duel.site}practice/").text
    )


def test_practice_is_rate_limited(duel, time_machine):
    assert [challenge(duel, 1).status_code, challenge(duel, 1).json()["error"]["code"]] == [201, "in_flight"]
    work()
    challenge(duel, 1)
    work()
    refused = challenge(duel, 1)
    assert (refused.status_code, 3500 < int(refused["Retry-After"]) <= 3600) == (429, True)
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    assert challenge(duel, 1).status_code == 201


def test_practice_shows_no_entry_that_a_freeze_hides(duel):
    accept(duel, "Blue")
    controls.freeze_board(duel.phase)
    duel.enter(Blue=99, Red=98)
    assert opponents(duel)["Blue"] == 2
    url = challenge(duel, 2).json()["url"]
    assert (duel.client("Blue").get(url).status_code, duel.client().get(url).status_code) == (404, 200)
