import json

import pytest

from competitions.models import Team
from competitions.teams.tokens import team_with, token_digest
from podium.cli import competition
from tests.support.commands import invoke

SIGN_UPS = """Timestamp,Team Name,Team Leader Name,Email Address,Member 2 Name
2027-02-01 09:30,Red,Member One,one@example.org,Member Two
"""


@pytest.fixture
def import_roster(event, tmp_path, monkeypatch):
    """Runs the command on the test's database, in place of a data folder's."""
    monkeypatch.setattr(competition, "find", lambda slug, data: event.competition)

    def run(content, *options):
        (tmp_path / "teams.csv").write_bytes(content)
        return invoke("competition", "import-roster", "event", tmp_path / "teams.csv", *options)

    return run


def test_a_dry_run_shows_the_columns_and_the_teams_and_changes_nothing(import_roster):
    lines = import_roster(SIGN_UPS.encode(), "--dry-run").stdout.splitlines()
    assert lines[:3] == ["Encoding: utf-8", "Column 1, 'Timestamp': ignored", "Column 2, 'Team Name': team"]
    assert "Column 4, 'Email Address': member 1: email" in lines
    assert lines[7:10] == ["New: Red", "    Member One <one@example.org>", "    Member Two"]
    assert not Team.objects.exists()


def test_an_import_gives_each_new_team_a_token_once(import_roster, event):
    [first], [second] = (json.loads(import_roster(SIGN_UPS.encode(), "--json").stdout)["teams"] for _ in "12")
    members = [{"name": "Member One", "email": "one@example.org"}, {"name": "Member Two", "email": ""}]
    assert (first["name"], first["affiliation"], first["members"]) == ("Red", "", members)
    assert team_with(token_digest(first["token"])) == Team.objects.get()
    assert (second["change"], second["token"]) == ("unchanged", None)
    assert event.competition.audit.filter(what="Imported a roster. New teams: 1. Updated: 0.").exists()


@pytest.mark.parametrize(("team", "encoding"), [("Żółte Łodzie", "cp1250"), ("红队", "gbk")])
def test_a_guessed_encoding_is_never_imported(import_roster, team, encoding):
    content = f"Team;Member\n{team};Member One\n".encode(encoding)
    refused = import_roster(content)
    assert (refused.returncode, "--encoding" in refused.stderr, Team.objects.exists()) == (2, True, False)
    assert "encoding called 'klingon'" in import_roster(content, "--encoding", "klingon").stderr
    import_roster(content, "--encoding", encoding)
    assert Team.objects.get().name == team


def test_a_mistake_names_its_row_and_changes_nothing(import_roster):
    refused = import_roster(f"{SIGN_UPS}2027-02-03 17:05,red,Member Three,,\n".encode(), "--json")
    assert (refused.returncode, Team.objects.exists()) == (2, False)
    assert (
        "Rows 2 and 3 are separate sign-ups with one team name"
        in json.loads(refused.stdout)["error"]["message"]
    )
