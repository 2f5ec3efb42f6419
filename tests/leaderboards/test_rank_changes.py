"""Stored boards after an upgrade."""

from podium_test_plugin import Fragile

from competitions.models import Competition
from leaderboards import refreshing
from leaderboards.models import Board, Row, Tally
from scoring.frontier_bounty import FrontierBounty


def as_stored_by_version_1(event, *teams):
    """Store the board as version 1 would have, with the standings in this order."""
    for order, name in enumerate(teams):
        stored = Row.objects.get(table="standings", team=event.team(name))
        stored.order, stored.sort_key = [order], bytes([order])
        stored.save()
    Board.objects.update(scoring_version="1")
    Tally.objects.update(method="")


def test_a_board_of_an_older_scoring_is_counted_again_and_the_organizer_sees_what_changed(event):
    for score, team in ((200, "Leader"), (50, "<b>Late"), (200, "Early"), (200, "<b>Late")):
        event.play(score, team)
    as_stored_by_version_1(event, "Leader", "<b>Late", "Early")
    refreshing.recount_outdated()
    assert event.standings("rank") == [("Leader", 1), ("Early", 2), ("<b>Late", 3)]
    assert event.competition.audit.first().what == (
        "An upgrade changed ranks in Main event. "
        "Standings: <b>Late from 2 to 3. Standings: Early from 3 to 2."
    )
    room, page = (event.organizer.get(f"/admin/desk/event/{name}").text for name in ("", "standings/"))
    assert "An upgrade changed ranks in Main event" in room
    assert (FrontierBounty.changes["2"] in page, page.count("<ins>"), "<b>Late" in page) == (True, 2, False)

    number = event.board()["number"]
    refreshing.recount_outdated()
    assert event.board()["number"] == number
    assert "Ranks that an upgrade changed" not in event.press("standings/", "seen")
    assert "An upgrade changed" not in event.organizer.get("/admin/desk/event/").text


def test_an_upgrade_that_changes_no_rank_says_nothing(event):
    event.play(200)
    as_stored_by_version_1(event, "Red")
    refreshing.recount_outdated()
    board = Board.objects.get()
    assert (board.scoring_version, board.rank_changes, event.competition.audit.count()) == ("2", None, 0)


def test_a_broken_plugin_holds_up_no_other_board_and_gets_its_turn_later(make_event, monkeypatch):
    events = [make_event(slug, scoring={"plugin": "fragile"}) for slug in ("gone", "failing", "sound")]
    for event in events:
        event.play(5)
    monkeypatch.setattr(Fragile, "version", "2")
    Competition.objects.filter(slug="gone").update(scoring="uninstalled")
    Competition.objects.filter(slug="failing").update(scoring_settings={"breaks_on": 5})
    refreshing.recount_outdated()
    assert list(Board.objects.order_by("pk").values_list("scoring_version", flat=True)) == ["1", "1", "2"]
    Competition.objects.update(scoring="fragile", scoring_settings={})
    refreshing.recount_outdated()
    assert set(Tally.objects.values_list("board__scoring_version", "is_stale")) == {("2", False)}
