"""A team's official place, wherever it is shown."""

import json
import re
from types import SimpleNamespace

import pytest
from django.test import Client

from competitions.phases import controls
from leaderboards import downloads, snapshot
from podium.cli.team import standing
from tests.support.commands import invoke
from tests.support.contest import deliver_cases, shouting
from tests.support.ladder import bidding, deliver


def play(ladder, **scores):
    """A round of one match, in which each team, and each house bot, gets this score."""
    [match] = ladder.draw()
    deliver(match, [scores[seat.submission.team.name] for seat in match.seats.all()])


def ranks(event, table="standings", page=1):
    board = Client().get(f"{event.api}leaderboard/?page={page}").json()
    return [(row["team"], row["rank"]) for row in board["tables"][table]["rows"]]


def rank_on(page):
    return re.search(r"<dt>([^<]*[Rr]ank)</dt><dd>(.*?)</dd>", page.text).groups()


@pytest.fixture
def overtaken(make_ladder):
    """Blue wins more matches, and so the final. Red has the higher rating, from one large win."""
    ladder = make_ladder(settings={"seats": 2})
    ladder.wave_through("Red", "Blue")
    for red in (0, 0, 0, 100, 100):
        play(ladder, Red=red, Blue=1)
    return ladder


def test_once_a_ladders_final_is_published_it_gives_the_place_everywhere(overtaken, monkeypatch):
    ladder, red = overtaken, overtaken.client()
    api = SimpleNamespace(address="", read=lambda route: red.get(ladder.api + route).json())
    monkeypatch.setattr(standing, "connected", lambda competition: api)

    def shown():
        return [
            ladder.profile("Red")["standing"]["rank"],
            rank_on(Client().get(f"{ladder.site}teams/{ladder.team().pk}/")),
            rank_on(ladder.browser().get(f"{ladder.site}team/")),
            re.search(r"Red is in place.*?:", invoke("status").stdout)[0],
        ]

    controls.publish_final(ladder.phase)
    assert (ranks(ladder), ranks(ladder, "final")) == ([("Red", 1), ("Blue", 2)], [("Blue", 1), ("Red", 2)])
    assert shown() == [2, *[("Final rank", "2")] * 2, "Red is in place 2 in the final:"]
    controls.withdraw_final(ladder.phase)
    assert shown() == [1, *[("Provisional rank", "1")] * 2, "Red is in place 1 before the final:"]


def test_the_final_on_hidden_cases_gives_the_place_too(contest):
    for team, solved in (("Red", {"vole", "walrus"}), ("Blue", {"vole"})):
        contest.submit(shouting(), team)
        deliver_cases(lambda run, solved=solved: run.input.name in solved)
    controls.freeze(contest.phase)
    controls.start_final(contest.phase)
    deliver_cases(lambda run: run.submission.team.name == "Blue")
    controls.publish_final(contest.phase)
    red = Client().get(f"{contest.api}teams/{contest.team().pk}/").json()["standing"]
    assert (ranks(contest)[0], red["rank"], red["cells"]["score"]) == (("Red", 1), 2, 0)


def test_only_the_official_table_has_medals(overtaken, make_event):
    controls.publish_final(overtaken.phase)
    (bounty := make_event("bounty")).play(110)
    for event, official in ((overtaken, "final"), (bounty, "standings")):
        tables = re.findall(r'<table id="(\w+)">(.*?)</table>', Client().get(event.site).text, re.S)
        assert (len(tables), [key for key, html in tables if "place-1" in html]) == (2, [official])


def test_until_the_final_is_published_the_podium_is_called_provisional(overtaken):
    def said():
        pages = [Client().get(path).text for path in (f"{overtaken.site}overview/", "/", overtaken.site)]
        return "See the results" in pages[0], ["Provisional" in page for page in pages]

    overtaken.press("", "end_now")
    assert said() == (False, [True] * 3)
    controls.publish_final(overtaken.phase)
    assert said() == (True, [False] * 3)
    controls.withdraw_final(overtaken.phase)
    overtaken.press("afterwards/", "reveal_seeds")  # no final can follow that
    assert said() == (True, [False] * 3)


@pytest.mark.parametrize("uploads_frozen", [True, False])
def test_a_board_that_hides_or_awaits_results_is_not_offered_as_the_results(event, uploads_frozen):
    event.play(110)
    controls.freeze_board(event.phase) if uploads_frozen else event.submit(120, "Blue")
    event.press("", "end_now")
    page = Client().get(f"{event.site}overview/").text
    assert ("See the results" in page, "See the provisional standings" in page) == (False, True)


@pytest.mark.slow
def test_house_bots_are_rated_and_labelled_but_take_no_place(ladder):
    ladder.wave_through("Red", "Blue")
    for _ in range(40):
        play(ladder, twenty=90, Red=60, ten=30, Blue=0)
    controls.freeze(ladder.phase)
    preview = ladder.organizer.get("/admin/desk/event/").context["preview"]
    controls.publish_final(ladder.phase)
    due = [("twenty", None), ("Red", 1), ("ten", None), ("Blue", 2)]
    assert ranks(ladder) == ranks(ladder, "final") == [(team.name, rank) for rank, team, _ in preview] == due
    for name in ("standings", "final"):
        table = json.loads(downloads.content(ladder.competition, name, "json", ladder.phase.pk))
        assert [row["rank"] for row in table["rows"]] == [None, 1, None, 2]
    rows = ladder.board()["tables"]["final"]["rows"]
    assert [(row["house"], row["places"], row["games"]) for row in rows[:2]] == [
        (True, None, 40),
        (False, "1", 40),
    ]
    house = Client().get(f"{ladder.api}teams/{rows[0]['team_id']}/").json()
    assert (house["standing"]["rank"], ladder.profile("Blue")["standing"]["rank"]) == (None, 2)
    for page in (f"{ladder.site}overview/", "/"):
        assert "twenty" not in Client().get(page).text


def test_a_house_bot_holds_no_record(make_event):
    event = make_event(challenge="auction", scoring={"plugin": "best-score"}, settings={"seats": 3})
    event.play(bidding(15))
    assert ranks(event) == [("twenty", None), ("Red", 1), ("ten", None)]
    assert [step["team"] for step in event.board()["records"]["steps"]] == ["Red"]


def test_a_draw_is_a_draw_on_every_page_and_in_every_table(make_ladder):
    ladder = make_ladder(settings={"seats": 2})
    ladder.wave_through("Red", "Blue")
    play(ladder, Red=5, Blue=5)
    controls.publish_final(ladder.phase)
    assert [seat["place"] for seat in ladder.matches()[0]["seats"]] == [1, 1]
    assert ladder.standings("rating", "rank") == [("Red", 1000, 1), ("Blue", 1000, 1)]
    assert ranks(ladder, "final") == [("Red", 1), ("Blue", 1)]
    blue = ladder.profile("Blue")
    [record] = blue["head_to_head"]
    assert (blue["standing"]["rank"], record["ahead"], record["drawn"], record["behind"]) == (1, 0, 1, 0)
    board = Client().get(ladder.site).text
    assert ("won by" in board, "drawn by" in board) == (False, True)


def test_shared_ranks_go_on_over_pages_past_house_bots(make_ladder, monkeypatch):
    ladder = make_ladder(settings={"seats": 7})
    ladder.wave_through(*"ABCDE")
    play(ladder, A=40, twenty=30, B=20, C=20, D=20, ten=10, E=0)
    monkeypatch.setattr(snapshot, "PAGE_ROWS", 3)
    assert [rank for page in (1, 2, 3) for _, rank in ranks(ladder, page=page)] == [1, None, 2, 2, 2, None, 5]
    assert [ladder.profile(team)["standing"]["rank"] for team in "ABCDE"] == [1, 2, 2, 2, 5]
