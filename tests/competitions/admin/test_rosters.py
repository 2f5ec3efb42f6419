"""Rosters as spreadsheets save them, and names that must stay text."""

import csv
import html
import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from competitions.models import Team
from competitions.roster import RosterError, is_printable, plain_text, read_roster
from competitions.spreadsheet import as_csv
from tests.support.routes import everything, whole_admin

CLEAN = 'Team,Affiliation,Member,Email\nÑandú,"Lab, North",Ana,ana@example.org\nÑandú,,Bo,\nCafé €,,,\n'
TEAMS = [("Ñandú", "Lab, North", ["Ana <ana@example.org>", "Bo"]), ("Café €", "", [])]
SEMICOLONS = CLEAN.replace(",", ";").replace('"Lab; North"', "Lab, North")
SAVED = {
    "clean": CLEAN.encode(),
    "a mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "semicolons in Windows-1252": SEMICOLONS.encode("cp1252"),
    "a sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "tabs in UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "a title row": f"Teams, spring 2027;;;\n;;;\n{SEMICOLONS}".encode(),
    "a title that is a header's word": f"Team,,,\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n").encode(),
    "other headers": CLEAN.replace(
        "Team,Affiliation,Member,Email", " TEAM_NAME ,university,Name,E-Mail"
    ).encode(),
    "spaces, case and accents apart": CLEAN.replace("Ñandú,,Bo", " n\u0303andú\u00a0, , Bo").encode(),
    "a Markdown fence": f"```csv\n{CLEAN}```\n".encode(),
    "more columns": CLEAN.replace("\n", ",x,\n").encode(),
    "a row for each team": (
        'Team,School,Member 1,Email 1,Member 2,Email 2\nÑandú,"Lab, North",Ana,ana@example.org,Bo,\nCafé €'
    ).encode(),
}


def teams_in(content, **options):
    return [(each.name, each.affiliation, each.people) for each in read_roster(content, **options).teams]


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_like_a_clean_one(way):
    assert teams_in(SAVED[way]) == TEAMS


def test_a_lone_column_may_have_commas():
    assert teams_in(b'Team\nSalt, Pepper\n"A ""B"""\n') == [
        ("Salt, Pepper", None, None),
        ('A "B"', None, None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No row is a header"),
        (b"Red\nBlue\n", "No row is a header"),
        (b"Team\n", "no team below"),
        (b"PK\x03\x04...", "save it as CSV"),
        (b"Title\n\nTeam,Member\nRed,Ana\n,Bo\n", "Row 5: it has no team name"),
        (b"Team,Member\nRed,Ana,Bo\n", "Row 2: it has more cells"),
        (b'Team,Member\nRed,Ana\n"Blue,Bo\nGreen,Cy\n', "Row 3: a quotation mark"),
        (b"Team\nRed\n" + b"x" * 81, "Row 3: the team has 81 characters"),
        (b"Team\nRe\x00d\n", "Row 2: the team has a control character"),
        (b"Team\nRed\nBl\x81\n", "Row 3 is in an encoding"),
        (b"Team,School\nRed,A\nRED,B\n", "Row 3: RED has another affiliation in row 2"),
        (b"Team,Member\nRed,A;B\nRed,C\n", "Row 3: Red has 3 members, and a team may have 2"),
        (b"Team\n" + b"a\n" * 5001, "Row 5002: a roster may have 5,000 rows"),
        (b"Team\n" + b"a" * 2**20, "larger than 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_roster_names_the_row_and_the_cause(content, cause):
    with pytest.raises(RosterError, match=cause):
        read_roster(content, team_size=2)


@given(st.text("'=+-@\"\t ,;|a1é\\", max_size=12).map(plain_text).filter(is_printable))
def test_any_name_survives_an_export_and_starts_no_formula(name):
    content = as_csv([["team", "score"], [name, -1.5]])
    [_, [cell, score]] = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert (cell[0] in "=+-@", score, teams_in(content)) == (False, "-1.5", [(name, None, None)])


@given(st.binary(max_size=40))
def test_any_bytes_are_read_or_refused(tail):
    try:
        teams = read_roster(b"Team,Member\nRed,Ana\n" + tail).teams
    except RosterError as error:
        teams, findings = None, error.args
    assert teams[0].name == "Red" if teams else findings[0].startswith("Row ")


def preview(event, content):
    address = f"/admin/desk/{event.competition.slug}/roster/"
    return event.organizer.post(address, {"file": SimpleUploadedFile("teams.csv", content)}).text


def imported(event, content):
    signed = re.search(r'name="roster" value="(.*?)"', preview(event, content))[1]
    return event.press("roster/", "import", roster=html.unescape(signed))


def test_a_roster_changes_nothing_until_its_preview_is_accepted(event):
    event.team("CAFÉ €")
    assert "Row 3: it has no team name" in preview(event, b"Team,Member\nRed,Ana\n,Bo\n")
    assert "New teams: 1. Updated: 0. Unchanged: 1." in preview(event, SAVED["clean"])
    assert "damaged" in event.press("roster/", "import", roster="x")
    assert Team.objects.count() == 1
    [token] = re.findall(r">(podium_[\w-]{43})<", imported(event, SAVED["clean"]))
    assert (
        Client().get(f"{event.api}team/", headers={"Authorization": f"Bearer {token}"}).json()["name"]
        == "Ñandú"
    )
    assert "Updated: 1." in imported(event, "Team,School\nñandú,South\n".encode())
    assert Team.objects.values_list("affiliation", "people").last() == ("South", "Ana <ana@example.org>\nBo")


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

    desk = (
        event.organizer.get(f"/admin/desk/event/{page}").text
        for page in ("", "audit/", "messages/", "standings/", "rejudge/")
    )
    shown = "".join(
        [everything(event.browser("<script>"), event, only_pages=True), whole_admin(event.organizer), *desk]
    )
    assert ("&lt;script&gt;" in shown, re.findall(r"<script>[^\s].{0,40}|<b>(?:\n|</)", shown)) == (True, [])
