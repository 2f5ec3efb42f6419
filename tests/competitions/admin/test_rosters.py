"""Importing a roster in the admin, and names that must stay text."""

import csv
import html
import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from competitions.models import Team
from competitions.teams.rosters.safe_csv import as_csv
from tests.support.routes import everything, whole_admin

CLEAN = """Team,Affiliation,Member,Email
Ñandú,"Lab, North",Ana,ana@example.org
Ñandú,,Bo,
Café €,,,
""".encode()


def preview(event, content):
    address = f"/admin/desk/{event.competition.slug}/roster/"
    return event.organizer.post(address, {"file": SimpleUploadedFile("teams.csv", content)}).text


def answer(event, page, action, **choices):
    signed = re.search(r'name="roster" value="(.*?)"', page)[1]
    return event.press("roster/", action, roster=html.unescape(signed), **choices)


def imported(event, content):
    return answer(event, preview(event, content), "import")


def selected(page):
    return re.findall(r'<option value="([^"]*)" selected>', page)


def test_a_roster_changes_nothing_until_its_preview_is_accepted(event):
    event.team("CAFÉ €")
    assert "Row 3: it has no team name" in preview(event, b"Team,Member\nRed,Ana\n,A;B\n")
    assert "New teams: 1. Updated: 0. Unchanged: 1." in preview(event, CLEAN)
    assert "damaged" in event.press("roster/", "import", roster="x")
    assert Team.objects.count() == 1
    [token] = re.findall(r">(podium_[\w-]{43})<", imported(event, CLEAN))
    assert (
        Client().get(f"{event.api}team/", headers={"Authorization": f"Bearer {token}"}).json()["name"]
        == "Ñandú"
    )
    assert "Updated: 1." in imported(event, "Team,School\nñandú,South\n".encode())
    assert Team.objects.values_list("affiliation", "people").last() == ("South", "Ana <ana@example.org>\nBo")


def test_the_preview_shows_how_each_column_is_read_and_the_organizer_corrects_it(event):
    page = preview(
        event,
        "Zespol;Osoba;Email;Uwagi dla organizatora\nŻółte Łodzie;Członek;a@example.org;x\n".encode("cp1250"),
    )
    assert selected(page) == ["cp1252", "ignored", "ignored", "member 1: email", "ignored"]
    assert ("No column is taken as the team" in page, 'value="import"' in page) == (True, False)
    choices = {"encoding": "cp1250", "role": ["team", "member 1: name", "member 1: email", "ignored"]}
    page = answer(event, page, "import", **choices)  # no preview has shown this yet
    assert (selected(page), "Żółte Łodzie" in page) == (["cp1250", *choices["role"]], True)
    assert not Team.objects.exists()
    answer(event, page, "import", **choices)
    assert list(Team.objects.values_list("name", "people")) == [("Żółte Łodzie", "Członek <a@example.org>")]


def test_a_file_whose_encoding_cannot_be_guessed_is_read_once_it_is_chosen(event):
    page = preview(event, "Team,Member\n红队,队员一\n".encode("gbk"))
    assert "Choose its encoding" in page
    answer(event, answer(event, page, "preview", encoding="gb18030"), "import")
    assert list(Team.objects.values_list("name", "people")) == [("红队", "队员一")]


def test_a_team_may_have_the_name_of_a_house_bot(event):
    Team.objects.create(competition=event.competition, name="greedy", is_house=True)
    assert "New teams: 1. Updated: 0. Unchanged: 1." in preview(event, b"Team\ngreedy\ngreedy (house)\n")


def test_a_member_with_a_comma_survives_an_export(event):
    imported(event, b'Team,Member\nRed,"One, Member"\n')
    exported = event.organizer.get("/admin/desk/event/downloads/teams.csv").getvalue()
    assert "Updated: 0. Unchanged: 1." in preview(event, exported)


@pytest.mark.slow
def test_exports_import_again_and_hostile_names_stay_text(make_event):
    event, other, names = make_event(), make_event("other"), ["=1+1", "<script>", "'@x", '-2;"3"']
    imported(event, as_csv([["team", "members"], *([name, "+A; <b>"] for name in names)]))
    for score, name in enumerate(names, -1):
        event.tokens[name] = re.search(
            r"podium_[\w-]{43}", event.act_on([Team.objects.get(name=name)], "replace_tokens").text
        )[0]
        event.play(score, name)
        event.client(name).post(f"{event.api}messages/", {"question": name}, content_type="application/json")

    def download(name):
        return event.organizer.get(f"/admin/desk/event/downloads/{name}").getvalue()

    for name in ("teams", "standings", "results", "submissions"):
        rows = list(csv.DictReader(io.StringIO(download(f"{name}.csv").decode("utf-8-sig"))))
        assert sorted(row["team"] for row in rows) == sorted(["'=1+1", "<script>", "''@x", '\'-2;"3"'])
        assert sorted(row.get("score", "") for row in rows) in (["-1", "0", "1", "2"], [""] * 4)
        assert {row["team"] for row in json.loads(download(f"{name}.json"))["rows"]} == set(names)
        assert "New teams: 0. Updated: 0. Unchanged: 4." in preview(event, download(f"{name}.csv"))
    imported(other, download("teams.csv"))
    assert list(other.competition.teams.values_list("name", "people")) == [
        (name, "+A\n<b>") for name in names
    ]

    admin_pages = (
        event.organizer.get(f"/admin/desk/event/{page}").text
        for page in ("", "audit/", "messages/", "standings/", "rejudge/")
    )
    shown = "".join(
        [
            everything(event.browser("<script>"), event, only_pages=True),
            whole_admin(event.organizer),
            *admin_pages,
        ]
    )
    assert ("&lt;script&gt;" in shown, re.findall(r"<script>[^\s].{0,40}|<b>(?:\n|</)", shown)) == (True, [])
