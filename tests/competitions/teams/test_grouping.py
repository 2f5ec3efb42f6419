"""Divisions, guests and merges."""

import pytest
from django.test import Client
from django.utils import timezone

from competitions import blobs
from competitions.models import Competition, Team
from competitions.teams.rosters import importing
from competitions.teams.rosters.parsing import ListedTeam
from competitions.teams.rosters.reading import RosterError
from leaderboards.archive import making
from leaderboards.archive.checking import Checker
from tests.support.admin import ADMIN, Form, change
from tests.support.entries import claiming
from tests.support.event import work
from tests.support.lab import bundle
from tests.support.receivers import member


def put_into_students(event, *names):
    change(
        event.organizer, event.competition, **{"divisions-TOTAL_FORMS": 1, "divisions_0_title": "Students"}
    )
    event.act_on(list(map(event.team, names)), "set_division", division=event.competition.divisions.get().pk)


def students(event):
    board = Client().get(f"{event.api}leaderboard/?division=students").json()
    assert "division=students" in Client().get(event.site).text
    return [(row["team"], row["rank"]) for row in board["tables"]["standings"]["rows"]]


def merge(event, name, into):
    return event.act_on(
        [event.team(name), event.team(into)], "merge", into=event.team(into).pk, reason="So"
    ).text


def verified(event):
    event.competition.phases.update(ends_at=timezone.now())
    making.reveal_seeds(competition := Competition.objects.get(pk=event.competition.pk))
    making.make(competition)
    checker = Checker(blobs.read(Competition.objects.get(pk=competition.pk).archive))
    return [*checker.check_ledger(), *checker.check_boards()] == []


def test_a_division_has_its_own_ranks_and_counts_no_team_that_is_not_on_the_board(event):
    for team, score in (("Red", 101), ("Blue", 110), ("Green", 130)):
        event.play(score, team)
    put_into_students(event, "Red", "Blue", "Idle")
    assert (students(event), event.board()["divisions"][0]["teams"]) == ([("Blue", 1), ("Red", 2)], 2)


@pytest.mark.slow
def test_a_ladder_a_season_and_a_lab_are_filtered_too(ladder, make_lab, make_season):
    ladder.enter(Red=50, Blue=60)
    ladder.play_round()
    lab = make_lab()
    lab.verified(bundle())
    season = make_season()
    for team in ("Red", "Blue"):
        season.play(team=team)
    season.go(season.round().results_at)
    for event in (ladder, lab, season):
        put_into_students(event, "Red")
        assert students(event) == [("Red", 1)]


def test_a_guest_is_shown_but_takes_no_place_points_or_record(event):
    event.play(130, "Guest")
    event.play(110)
    page = f"{ADMIN}team/{event.team('Guest').pk}/change/"
    event.organizer.post(page, Form(event.organizer.get(page).text).values | {"is_guest": "on"})
    event.play(140, "Guest")
    assert event.standings("rank", "points", "score") == [("Red", 1, 55, 110), ("Guest", None, 0, 140)]
    assert [each["team"] for each in event.board()["records"]["steps"]] == ["Red"]
    assert (">Guest</span>" in Client().get(event.site).text, verified(event)) == (True, True)


def test_merged_teams_share_results_members_tokens_and_limits(make_event):
    event = make_event(total_limit=3)
    member(event, "ada", "Red")
    for team, score in (("Red", 101), ("Blue", 103), ("Green", 102)):
        event.upload(claiming(score), team, headers={"Idempotency-Key": "same"})
        work()
    assert "Merged Red into Blue" in merge(event, "Red", "Blue")
    merge(event, "Blue", "Green")
    assert event.standings("points", "score") == [("Green", 6, 103)]
    assert event.client("Red").get(f"{event.api}team/").json()["obstacle"]["code"] == "total_limit"
    assert list(map(str, event.team("Green").members.all())) == ["ada"]
    assert Client().get(event.team("Red").invitation_path()).status_code == 404
    with pytest.raises(RosterError, match="Red was merged into Blue"):
        importing.steps(event.competition, [ListedTeam(2, "Red", None, None)])
    event.act_on([event.team("Green")], "disqualify", reason="So")
    assert event.standings() == []
    event.act_on([event.team("Green")], "reinstate", reason="So")
    assert verified(event)


@pytest.mark.parametrize(
    ("phase", "spoil", "cause"),
    [
        ({"total_limit": 1}, None, "2 submissions"),
        ({"daily_limit": 1}, None, "2 submissions"),
        ({}, lambda event: Competition.objects.update(team_size=1), "2 members"),
        ({}, lambda event: event.act_on([event.team()], "disqualify", reason="So"), "disqualified"),
        ({}, lambda event: Team.objects.filter(name="Red").update(is_guest=True), "another guest"),
    ],
)
def test_a_merge_past_a_limit_is_refused(make_event, phase, spoil, cause):
    event = make_event(**phase)
    for team in ("Red", "Blue"):
        member(event, team.lower(), team)
        event.submit(110, team)
    if spoil:
        spoil(event)
    assert (cause in merge(event, "Red", "Blue"), event.team().submissions.count()) == (True, 1)


def test_on_a_ladder_only_a_team_that_has_not_entered_can_be_merged(ladder):
    ladder.wave_through("Red")
    assert "results of matches" in merge(ladder, "Red", "Blue")
    assert "Merged Blue into Red" in merge(ladder, "Blue", "Red")
