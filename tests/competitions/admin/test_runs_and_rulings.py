import re

from competitions.models import Competition, Result, Ruling, Run
from tests.support.admin import ADMIN


def test_a_new_teams_token_is_shown_once_and_works(event, admin_client, client):
    added = {"competition": event.competition.pk, "name": "<b>Red</b>"}
    shown = admin_client.post(f"{ADMIN}team/add/", added, follow=True)
    [token] = re.findall(r">(podium_[\w-]{43})<", shown.text)
    assert "<b>Red" not in shown.text
    assert "no-store" in shown["Cache-Control"]
    reply = client.get(f"{event.api}team/", headers={"Authorization": f"Bearer {token}"})
    assert reply.json().items() >= {"name": "<b>Red</b>", "can_submit": True, "obstacle": None}.items()
    assert token not in admin_client.get(f"{ADMIN}team/{event.competition.teams.get().pk}/change/").text
    assert "already has a team" in admin_client.post(f"{ADMIN}team/add/", added | {"name": "<B>RED</B>"}).text


def test_a_ruling_is_appended_and_moves_the_points(event, admin_client):
    first = event.play(110)
    event.play(105, "Blue")
    void = {"action": "void", "result": Result.objects.first().pk, "reason": "Outside help"}
    assert (
        "Name only a team" in admin_client.post(f"{ADMIN}ruling/add/", void | {"action": "disqualify"}).text
    )
    admin_client.post(f"{ADMIN}ruling/add/", void)
    assert (event.standings(), Ruling.objects.get().number) == ([("Blue", 15)], 3)
    assert "voided" in event.read(first)["set_aside"]
    admin_client.post(
        f"{ADMIN}ruling/add/", {"action": "disqualify", "team": event.team("Blue").pk, "reason": "x"}
    )
    assert (event.standings(), event.board()["latest"]) == ([], [])
    assert event.client("Blue").get(f"{event.api}team/").json()["obstacle"]["code"] == "disqualified"


def test_runs_and_ledger_items_can_be_read_but_not_changed_or_deleted(event, admin_client):
    submission = event.play(110)
    for name, record in {
        "submission": submission,
        "run": Run.objects.last(),
        "result": Result.objects.get(),
    }.items():
        assert admin_client.get(f"{ADMIN}{name}/?q=x").status_code == 200
        assert admin_client.get(f"{ADMIN}{name}/{record.pk}/change/").status_code == 200
        assert admin_client.post(f"{ADMIN}{name}/{record.pk}/change/").status_code == 403
        assert admin_client.post(f"{ADMIN}{name}/{record.pk}/delete/", {"post": "yes"}).status_code == 403
    admin_client.post(f"{ADMIN}competition/{event.competition.pk}/delete/", {"post": "yes"})
    assert event.standings() == [("Red", 55)]


def test_a_competition_without_submissions_can_be_deleted(event, admin_client):
    event.team()
    admin_client.post(f"{ADMIN}competition/{event.competition.pk}/delete/", {"post": "yes"})
    assert not Competition.objects.exists()
