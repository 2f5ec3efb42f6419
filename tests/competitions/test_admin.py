import re
from html.parser import HTMLParser

import pytest

from competitions.models import Competition, Result, Ruling, Run
from competitions.services.definitions import define

ADMIN = "/admin/podium_competitions/"


class Form(HTMLParser):
    """What a browser would send for a page's fields, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self._name = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name = None if "disabled" in attributes else attributes.get("name")
        if tag == "input" and name and attributes.get("type") not in ("checkbox", "submit"):
            self.values[name] = attributes.get("value") or ""
        elif tag in ("select", "textarea"):
            self._name = name
        elif tag == "option" and self._name and "selected" in attributes:
            self.values[self._name] = attributes["value"]

    def handle_data(self, text):
        if self._name and self.lasttag == "textarea":
            self.values[self._name] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._name = None


def change(client, competition, **changes):
    route = f"{ADMIN}competition/{competition.pk}/change/"
    changes = {name.replace("_0_", "-0-"): value for name, value in changes.items()}
    return client.post(route, Form(client.get(route).text).values | changes)


def test_a_competition_is_made_from_a_preset(admin_client):
    chosen = {"preset": "frontier", "title": "Cup", "slug": "cup", "time_zone": "Asia/Taipei"}
    assert admin_client.post(f"{ADMIN}competition/add/", chosen).status_code == 302
    competition = Competition.objects.get()
    assert (competition.title, competition.scoring, competition.problems.get().challenge) == (
        "Cup",
        "frontier-bounty",
        "warehouse",
    )
    assert "already exists" in admin_client.post(f"{ADMIN}competition/add/", chosen).text


def test_saving_unchanged_changes_nothing(event, admin_client):
    event.play(101)
    Competition.objects.update(time_zone="Asia/Taipei")
    before = define(Competition.objects.get(), with_seeds=True)
    assert change(admin_client, event.competition).status_code == 302
    assert define(Competition.objects.get(), with_seeds=True) == before


def test_a_time_typed_with_a_new_zone_is_in_that_zone_and_others_keep_their_instant(event, admin_client):
    start = event.phase.starts_at
    typed = {"phases_0_ends_at_0": "2099-07-01", "phases_0_ends_at_1": "14:00"}
    change(admin_client, event.competition, time_zone="Europe/Madrid", **typed)
    assert (event.phase.starts_at, event.phase.ends_at.isoformat()) == (start, "2099-07-01T12:00:00+00:00")


def test_defaults_are_written_out_and_doubtful_changes_get_a_caution(event, admin_client):
    page = change(admin_client, event.competition, phases_0_seeds="public").url
    assert "which teams know" in admin_client.get(page).text
    event.play(110)
    page = change(admin_client, event.competition, problems_0_settings="budget_seconds = 5").url
    assert "with other settings, and still count: 1." in admin_client.get(page).text
    assert event.competition.problems.get().settings == {"budget_seconds": 5, "has_bug": False}


def test_changing_the_scoring_recomputes_the_board(event, admin_client):
    event.play(110)
    change(admin_client, event.competition, scoring_settings="baseline = 108")
    assert event.standings() == [("Red", 3)]
    change(admin_client, event.competition, scoring="best-score", scoring_settings="")
    assert event.standings("score") == [("Red", 110)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scoring_settings": "baseline ="}, "not valid TOML"),
        ({"scoring_settings": "metric = 'speed'"}, "has no metric"),
        ({"problems_0_settings": "budget_seconds = -1"}, "budget_seconds: Input should be greater than 0"),
        ({"problems_0_DELETE": "on"}, "at least one problem"),
        ({"kind_settings": "libraries = ['no-such']"}, "no-such, but it is not installed"),
        ({"phases_0_seeds": "a,a"}, "listed twice"),
        ({"phases_0_failure_window_seconds": 10**11}, "less than or equal to"),
        ({"phases_0_DELETE": "on"}, "at least one phase"),
        ({"phases_0_ends_at_0": "2001-01-01"}, "must end after it starts"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(event, admin_client, changes, cause):
    before = define(event.competition)
    assert cause in change(admin_client, event.competition, **changes).text
    assert define(Competition.objects.get()) == before


def test_seeds_may_be_typed_or_drawn_until_the_first_submission(event, admin_client):
    change(admin_client, event.competition, phases_0_seeds="")
    assert re.fullmatch("[0-9a-f]{32}", event.phase.seeds[0])
    change(admin_client, event.competition, phases_0_seeds=" a \r\n\r\nb, d")
    event.submit(101)
    change(admin_client, event.competition, phases_0_seeds="c")
    assert event.phase.seeds == ["a", "b", "d"]


def test_a_new_teams_token_is_shown_once_and_works(event, admin_client, client):
    added = {"competition": event.competition.pk, "name": "<b>Red</b>"}
    shown = admin_client.post(f"{ADMIN}team/add/", added)
    [token] = re.findall(r">(podium_[\w-]{43})<", shown.text)
    assert "<b>Red" not in shown.text
    assert "no-store" in shown["Cache-Control"]
    reply = client.get(f"{event.api}team/", headers={"Authorization": f"Bearer {token}"})
    assert reply.json() == {"name": "<b>Red</b>", "can_submit": True, "obstacle": None}
    assert token not in admin_client.get(f"{ADMIN}team/{event.competition.teams.get().pk}/change/").text
    assert "already has a team" in admin_client.post(f"{ADMIN}team/add/", added | {"name": "<B>RED</B>"}).text


def test_a_ruling_is_appended_and_moves_the_points(event, admin_client):
    first = event.play(110)
    event.play(105, "Blue")
    void = {"action": "void", "result": Result.objects.first().pk, "reason": "Outside help"}
    assert (
        "Name only a result" in admin_client.post(f"{ADMIN}ruling/add/", void | {"action": "disqualify"}).text
    )
    admin_client.post(f"{ADMIN}ruling/add/", void)
    assert (event.standings(), Ruling.objects.get().number) == ([("Blue", 15)], 3)
    assert "voided" in event.read(first)["set_aside"]
    admin_client.post(
        f"{ADMIN}ruling/add/", {"action": "disqualify", "team": event.team("Blue").pk, "reason": "x"}
    )
    assert (event.standings(), event.board()["latest"]) == ([], [])
    assert event.client("Blue").get(f"{event.api}team/").json()["obstacle"]["code"] == "disqualified"


def test_records_can_be_read_but_not_changed_or_deleted(event, admin_client):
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
