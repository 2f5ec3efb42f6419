"""Today's code opens what each release stored. make_fixture.py makes the folders beside this file."""

import gzip
import json
import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.e2e.upgrade import changes
from tests.e2e.upgrade.comparison import differences, records, schema
from tests.e2e.upgrade.state import API, ORGANIZER, VISITOR, Reader, parse_toml
from tests.support.agents import agent
from tests.support.commands import invoke, podium
from tests.support.data_folders import data_folder, migrated
from tests.support.http_servers import in_background
from tests.support.provider import Provider
from tests.support.server import Server
from tests.support.waiting import until

pytestmark = pytest.mark.slow

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/fixture.json"))
FORMATS = ("frontier", "ladder", "season", "agent-zip", "lab")
DATABASE = "podium.sqlite3"
MAX_DIFFERENCES_SHOWN = 20
RECOMPUTED_TABLES = ("podium_leaderboards_board", "podium_leaderboards_row")
CALLS_A_MODEL = """
    import urllib.request
    request = b'{"model": "small", "messages": [{}]}'
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", request)
    hand_in(status="no_repair")
"""


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.credentials = json.loads((folder / "fixture.json").read_bytes())["credentials"]
        self.state = json.loads(gzip.decompress((folder / "state.json.gz").read_bytes()))
        for change in changes.SINCE.get(folder.name, ()):
            change(self.state)


class Site:
    """Today's server on a release's data. `state` is read first, so no test's changes affect it."""

    def __init__(self, server, reader, release):
        self.server, self.reader = server, reader
        self.state = reader.read_again(release.state)

    def submit(self, slug, team, filename, content):
        """Gives the submission once it has its verdict."""
        headers = {"Authorization": f"Bearer {self.reader.tokens[slug][team]}"}
        sent = self.reader.http.post(
            f"{API}{slug}/submissions/", files={"file": (filename, content)}, headers=headers
        )
        assert sent.status_code == 201, sent.text

        def finished():
            submission = self.reader.get(f"{slug}/{team}", sent.json()["url"]).json()
            return submission["status"] not in ("queued", "running") and submission

        return until(finished)


@contextmanager
def serving(release, folder, workers, **environment):
    with (
        Server(folder, "--workers", str(workers), **environment) as server,
        closing(Reader(server.address, release.credentials)) as reader,
    ):
        yield Site(server, reader, release)


def assert_unchanged(expected, actual):
    if found := list(differences(expected, actual)):
        pytest.fail("\n".join([f"Differences: {len(found)}", *found[:MAX_DIFFERENCES_SHOWN]]), pytrace=False)


def printed_by(*arguments):
    done = invoke(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.name)
def release(request):
    return Release(request.param)


@pytest.fixture(scope="module")
def model_provider():
    with in_background(Provider()) as server:
        yield server


@pytest.fixture(scope="module")
def upgraded(release, sandbox, model_provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgraded")
    shutil.unpack_archive(release.folder / "data.zip", folder / "data")
    provider = {"PODIUM_PROVIDER_URL": model_provider.endpoint.url, "PODIUM_PROVIDER_KEY": "the-servers-key"}
    with serving(release, folder, workers=1, **provider) as site:
        yield site


@pytest.fixture(scope="module")
def restored(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("restored")
    done = podium("restore", release.folder / "backup.zip", "--data", data_folder(folder / "data"))
    assert done.returncode == 0, done.stderr
    with serving(release, folder, workers=0) as site:
        yield site


def test_an_upgraded_data_folder_gives_every_reply_that_the_release_gave(release, upgraded):
    assert_unchanged(release.state, upgraded.state)


def test_the_migrations_keep_every_stored_value_even_if_no_reply_shows_it(release, tmp_path):
    shutil.unpack_archive(release.folder / "data.zip", tmp_path)
    before = records(tmp_path / DATABASE)
    for table in RECOMPUTED_TABLES:
        del before[table]

    podium("manage", "migrate", env=os.environ | {"PODIUM_DATA": str(tmp_path)}).check_returncode()

    assert_unchanged(before, changes.with_foreign_keys(records(tmp_path / DATABASE)))


def test_an_upgraded_database_has_the_schema_of_a_new_one(upgraded):
    assert schema(upgraded.server.data / DATABASE) == schema(migrated())


def test_a_new_submission_gets_the_score_that_the_release_gave_the_same_entry(release, upgraded):
    base = f"{API}open-frontier/"
    [old] = release.state[VISITOR][f"{base}submissions/"]["json"]["results"]
    [other_team] = release.credentials["tokens"]["open-frontier"].keys() - {old["team"]}
    source = upgraded.reader.get(VISITOR, old["source_url"]).content

    new = upgraded.submit("open-frontier", other_team, "entry.py", source)

    assert (new["status"], new["id"], new["score"]) == ("succeeded", old["id"] + 1, old["score"])
    rows = upgraded.reader.get(VISITOR, f"{base}leaderboard/").json()["tables"]["standings"]["rows"]
    assert old["points"] > 0  # and equalling the old record earns none
    assert [(row["team"], row["points"]) for row in rows] == [(old["team"], old["points"]), (other_team, 0)]


def test_a_new_agent_calls_the_model_with_the_key_that_its_team_stored(release, upgraded, model_provider):
    model_provider.requests.clear()
    entry = agent(CALLS_A_MODEL)

    new = upgraded.submit("open-agent-zip", "Red", entry.filename, entry.content)

    assert new["status"] == "succeeded", new
    keys = [request["key"] for request in model_provider.requests]
    assert keys == [f"Bearer {release.credentials['provider_key']}"]


def test_a_stored_territory_replay_plays_to_the_recorded_result(release, upgraded, tmp_path):
    match = release.state[VISITOR][f"{API}ladder/matches/"]["json"]["results"][0]
    [replay] = match["artifacts"]
    (file := tmp_path / replay["name"]).write_bytes(upgraded.reader.get(VISITOR, replay["url"]).content)

    played = json.loads(printed_by("replay", "territory", file, "--json"))

    assert_unchanged(
        [{key: seat[key] for key in ("place", "metrics")} for seat in match["seats"]], played["seats"]
    )


def test_a_restored_backup_gives_every_reply_that_the_release_gave(release, restored):
    assert_unchanged(release.state, restored.state)


def test_a_restored_backup_keeps_the_secret_key(upgraded, restored):
    assert (restored.server.data / "secret-key").read_text() == (
        upgraded.server.data / "secret-key"
    ).read_text()


@pytest.mark.parametrize("slug", FORMATS)
def test_an_exported_competition_is_imported_with_the_same_settings(release, upgraded, slug):
    text = (release.folder / f"competitions/{slug}.toml").read_text(encoding="utf-8")
    expected = parse_toml(text) | {"slug": f"{slug}-imported"}

    upgraded.reader.organizer.import_competition(text.encode(), expected["slug"], expected["title"])

    exported = upgraded.reader.get(
        ORGANIZER, f"/admin/desk/{expected['slug']}/downloads/competition.toml?seeds"
    )
    assert_unchanged(expected, parse_toml(exported.raise_for_status().text))


@pytest.mark.parametrize("slug", FORMATS)
def test_a_public_archive_still_verifies(release, sandbox, slug):
    report = printed_by("verify", release.folder / f"archives/{slug}.zip")

    assert "Boards recomputed: 1. All agree." in report
    if slug in ("frontier", "season"):  # the other formats keep their entries private
        assert "Results played again" in report
