"""Rosters as spreadsheets and sign-up forms save them."""

import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from competitions.teams.names import is_printable, plain_text
from competitions.teams.rosters.columns import guess_roles
from competitions.teams.rosters.parsing import read_teams
from competitions.teams.rosters.reading import RosterError, open_table
from competitions.teams.rosters.safe_csv import as_csv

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
ONE, TWO = "Member One <one@example.org>", "Member Two <two@example.org>"


def teams_in(content, encoding=None, team_size=0):
    table = open_table(content, encoding)
    return [
        (each.name, each.affiliation, each.members and list(map(str, each.members)))
        for each in read_teams(table, guess_roles(table.header, table.values), team_size)
    ]


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_like_a_clean_one(way):
    assert teams_in(SAVED[way]) == TEAMS


@pytest.mark.parametrize(
    ("header", "row", "members"),
    [
        ("Team,Team member", 'Red,"Member One, Member Two"', ["Member One", "Member Two"]),
        (
            "Timestamp,Team Name,Team Leader Name,Email Address,Member 2 Name",
            "2027-02-01 09:30,Red,Member One,one@example.org,Member Two",
            [ONE, "Member Two"],
        ),
        (
            "Team,Member 1 Full Name,Member 1 Email,Member 2 Full Name,Member 2 Email",
            "Red,Member One,one@example.org,Member Two,two@example.org",
            [ONE, TWO],
        ),
        (
            "Email Address,What is your team's name?,Captain,Captain's e-mail,Second member (optional)",
            "form@example.org,Red,Member One,one@example.org,Member Two",
            [ONE, "Member Two"],
        ),
        ("Team,Member 1,Member 2,Email 2", "Red,Member One,Member Two,two@example.org", ["Member One", TWO]),
        ("Member 2,Email,Leader,Team", "Member Two,one@example.org,Member One,Red", [ONE, "Member Two"]),
        ("Team,Member", 'Red,"A\nB"', ["A", "B"]),
        ("Team,Member 1", 'Red,"One, Member, PhD"', ["One, Member, PhD"]),
        ("Team,Email,Member 2", "Red,one@example.org,Member Two", ["one@example.org", "Member Two"]),
        ("Team,Name,Email,Name,Email", "Red,Member One,,Member Two,two@example.org", ["Member One", TWO]),
        (
            "Team,Name,Name,Email,Email",
            "Red,Member One,Member Two,one@example.org,two@example.org",
            [ONE, TWO],
        ),
        ("Team,Surname,First name,Email", "Red,One,Member,one@example.org", [ONE]),
        (
            "Team,Name,Mentor name,Mentor email,Team size",
            "Red,Member One,Mentor,m@example.org,1",
            ["Member One"],
        ),
        ("Team,Name,Captain,Members", "Red,Member One,yes,1", ["Member One"]),
        ("Team,Member 1,Member 2,Email 2", "Red,Member One,N/A,-", ["Member One"]),
        (
            "Team,Members",
            'Red,"Member One, Member Two, Member Three"',
            ["Member One", "Member Two", "Member Three"],
        ),
        ("Team,Member", 'Red,"A, B, and C"', ["A", "B", "C"]),
        ("Team,Member", 'Red,"One, Member"', ["One, Member"]),
        ("Team,Members", 'Red,"One, Member; Two, Member"', ["One, Member", "Two, Member"]),
        ("Team,Members", 'Red,"Member One (one@example.org) & Member Two - two@example.org"', [ONE, TWO]),
        (
            "Team,Members,Emails",
            'Red,"Member One, Member Two","one@example.org, two@example.org"',
            [ONE, TWO],
        ),
        ("Team,Leader,Leader email,Members", 'Red,Member One,one@example.org,"Member One, B"', [ONE, "B"]),
    ],
)
def test_each_member_of_a_sign_up_gets_their_own_name_and_address(header, row, members):
    assert teams_in(f"{header}\n{row}\n".encode()) == [("Red", None, members)]


def test_a_merged_cell_names_the_team_of_the_rows_below_it():
    assert teams_in(b"Team,Member\nRed,Member One\n,Member Two\nBlue,Member Three\n") == [
        ("Red", None, ["Member One", "Member Two"]),
        ("Blue", None, ["Member Three"]),
    ]


def test_members_may_sign_up_one_by_one_and_a_form_may_be_sent_twice():
    assert teams_in(b"Timestamp,Team,Name\n1 May,Red,A\n2 May,red,B\n") == [("Red", None, ["A", "B"])]
    assert teams_in(b"Team,Member 1,Member 2\nRed,A,B\nRed,A,B\n") == [("Red", None, ["A", "B"])]


def test_a_lone_column_may_have_commas():
    assert teams_in(b'Team\nSalt, Pepper\n"A ""B"""\n') == [
        ("Salt, Pepper", None, None),
        ('A "B"', None, None),
    ]


@pytest.mark.parametrize(
    ("team", "member", "encoding"),
    [("Żółte Łodzie", "Członek", "cp1250"), ("Красные", "Участник", "cp1251"), ("红队", "队员一", "gbk")],
)
def test_a_legacy_encoding_can_be_named(team, member, encoding):
    assert teams_in(f"Team;Member\n{team};{member}\n".encode(encoding), encoding) == [(team, None, [member])]


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12))
@example("R\u0435d\u200b")
def test_utf_8_is_never_taken_for_another_encoding(name):
    assert open_table(as_csv([["team"], [f"a{name}"]])[3:]).rows == [(2, [f"a{name}"])]


def test_a_workbook_reads_like_its_csv():
    book = openpyxl.Workbook()
    book.active.append(["Notes", "Lunch is at noon"])
    (old := book.create_sheet("Old")).append(["Team", "Affiliation", "Member", "Email"])
    old.sheet_state = "hidden"
    sheet = book.create_sheet("Responses")
    for row in (["Spring teams"], [], *csv.reader(io.StringIO(CLEAN)), [42]):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    assert teams_in(content := saved(book)) == [*TEAMS, ("42", "", [])]
    assert open_table(content).sheet == "Responses"


def test_a_workbook_that_unpacks_to_too_much_is_not_opened():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21 << 20))
    with pytest.raises(RosterError, match="larger than 20 MiB when unpacked"):
        open_table(content.getvalue())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"Red\nBlue\n", "No column is taken as the team's name"),
        (b"Team\n", "no team below"),
        (b"PK\x03\x04...", "not an .xlsx workbook"),
        (b"Title\n\nTeam,Member\nRed,Ana\n\n,Bo\n", "Row 6: it has no team name"),
        (b"Timestamp,Team,Name\n1 May,Red,Ana\n2 May,,Bo\n", "Row 3: it has no team name"),
        (b"Team,Member 1,Member 2\nRed,Ana,\n,Bo,\n", "Row 3: it has no team name"),
        (
            b"Team,Member 1,Member 2\nByte,A,B\nbyte,C,D\n",
            "Rows 2 and 3 are separate sign-ups with one team name",
        ),
        (b"Team,Team leader\nByte,A\nByte,B\n", "Rows 2 and 3 are separate sign-ups"),
        (b"Team,Members\nByte,A;B\nByte,C\n", "Rows 2 and 3 are separate sign-ups"),
        (b"Team,Members,Emails\nRed,A;B;C,a@x;b@x\n", "Row 2: it lists 3 names with 2 email addresses"),
        (b"Team,Member\nRed,Ana,Bo\n", "Row 2: it has more cells"),
        (b'Team,Member\nRed,Ana\n"Blue,Bo\nGreen,Cy\n', "Row 3: a quotation mark"),
        (b"Team\nRed\n" + b"x" * 81, "Row 3: the team has 81 characters"),
        (b"Team\nRe\x00d\n", "Row 2: the team has a control character"),
        (b"Team\nRed\nBl\x81\n", "Choose its encoding"),
        ("Team,Member\n红队,队员一\n".encode("gbk"), "Choose its encoding"),
        (b"Team,School\nRed,A\nRED,B\n", "Row 3: RED has another affiliation in row 2"),
        (b"Team,Member\nRed,A\nRed,B\nRed,C\n", "Row 4: Red has 3 members, and a team may have 2"),
        (b"Team\n" + b"a\n" * 5001, "Row 5002: a roster may have 5,000 rows"),
        (b"Team" + b",a" * 200, "may have 200 columns"),
        (b"Team\n" + b"a" * 2**20, "larger than 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_roster_names_the_row_and_the_cause(content, cause):
    with pytest.raises(RosterError, match=cause):
        teams_in(content, team_size=2)


@given(st.text("'=+-@\"\t ,;|a1é\\", max_size=12).map(plain_text).filter(is_printable))
def test_any_name_survives_an_export_and_starts_no_formula(name):
    content = as_csv([["team", "score"], [name, -1.5]])
    [_, [cell, score]] = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert (cell[0] in "=+-@", score, teams_in(content)) == (False, "-1.5", [(name, None, None)])


@given(st.binary(max_size=40))
def test_any_bytes_are_read_or_refused(tail):
    try:
        teams = teams_in(b"Team,Member\nRed,Ana\n" + tail)
    except RosterError as error:
        teams, findings = None, error.args
    assert teams[0][0] == "Red" if teams else findings[0].startswith(("Row", "The file is not in UTF-8"))
