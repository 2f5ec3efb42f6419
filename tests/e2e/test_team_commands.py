"""A team's commands, against a real server."""

import json
import os
import re
import shlex
import socket
import subprocess
import threading
from http.server import HTTPServer
from pathlib import Path

import httpx
import pytest

from podium.cli.team import downloads
from podium.client import Client
from tests.support.commands import PODIUM, invoke, podium
from tests.support.entries import POLICIES, policy
from tests.support.http_servers import QuietHandler, in_background
from tests.support.server import Server, prepare, preset

MANUAL = (Path(__file__).parents[2] / "docs/competing.md").read_text()
COMPETITIONS = {
    "frontier": preset(),
    "quick": preset(ticks=90, cooldown_seconds=0),
    "waiting": preset(ticks=90, cooldown_seconds=3),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("teams")
    tokens = prepare(folder / "data", ["Red", "Blue", "Green"], **COMPETITIONS)
    with Server(folder) as server:
        server.tokens = tokens
        yield server


@pytest.fixture
def laptop(tmp_path):
    """Runs a command in an empty folder, with an empty home."""

    def run(*arguments, input=None, runner=invoke, **variables):
        variables = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "config"), **variables}
        return runner(*arguments, input=input, cwd=tmp_path, env=variables)

    return run


@pytest.fixture
def team(server, laptop):
    def as_team(slug, name="Red"):
        login = {"PODIUM_SERVER": server.address, "PODIUM_TOKEN": server.tokens[slug][name]}
        return lambda *arguments, **variables: laptop(*arguments, **login, **variables)

    return as_team


def commands(heading):
    block = re.search(rf"## {heading}\n.*?```sh\n(.*?)```", MANUAL, re.DOTALL)[1]
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def one_sentence(done):
    assert (done.stdout, done.stderr.count("\n"), ". " in done.stderr) == ("", 1, False), done.stderr
    return done.returncode, done.stderr


@pytest.mark.slow
def test_the_manuals_four_commands_give_a_score_and_then_a_cooldown_is_one_sentence(server, laptop, tmp_path):
    install, *rest = commands("From nothing to a score")
    assert (install[:2], len(rest)) == (["pipx", "install"], 3)  # the tests run in what that installs
    said = []
    for name, *words in (*rest, *commands("The commands")):
        words = [word.replace("$SERVER", server.address) for word in words]
        done = laptop(*words, input=server.tokens["frontier"]["Red"])
        assert (name, done.returncode) == ("podium", 0), done.stderr
        said.append(done.stdout)
    assert re.match(r"Submission 1 scored \d+ and earned 0 points.\nRed is in place 1.", said[2])
    assert "Red (you)" in said[5]
    assert (tmp_path / "frontier-1.py").read_bytes() == (tmp_path / "frontier-kit/entry.py").read_bytes()
    assert (tmp_path / "out/entry-replay.json.gz").exists()
    assert (tmp_path / "config/podium/logins.json").stat().st_mode & 0o077 == 0

    code, sentence = one_sentence(laptop(*rest[-1][1:]))
    assert (code, "cooldown of 30 min, so submit again in" in sentence) == (5, True)
    error = json.loads(laptop(*rest[-1][1:], "--json").stdout)["error"]
    assert (error["code"], 0 < error["retry_after"] <= 1800) == ("cooldown", True)

    (tmp_path / "frontier-kit/entry.py").write_text("my work")
    (tmp_path / "frontier-kit/AGENTS.md").write_bytes(b"as downloaded before a correction")
    with (tmp_path / "frontier-kit/.downloaded").open("a") as record:
        record.write(downloads._mark("AGENTS.md", b"as downloaded before a correction"))
    assert json.loads(laptop("kit", "--json").stdout)["kept"] == ["entry.py"]
    assert one_sentence(laptop("pull", "-o", "frontier-kit/entry.py"))[0] == 2
    assert (tmp_path / "frontier-kit/entry.py").read_text() == "my work"

    headers = {"Authorization": f"Bearer {server.tokens['frontier']['Red']}"}
    httpx.post(f"{server.address}/api/v1/competitions/frontier/team/token/", headers=headers, trust_env=False)
    code, sentence = one_sentence(laptop("status"))
    assert (code, "get a new one and log in again" in sentence) == (4, True)
    laptop("logout")
    assert "not logged in" in one_sentence(laptop("board"))[1]


def test_a_wrong_address_is_one_sentence_and_is_not_sent_the_token(laptop):
    asked = []

    class Other(QuietHandler):
        def do_GET(self):
            asked.append(self.headers.get("Authorization"))
            self.send_error(404)

    with in_background(HTTPServer(("127.0.0.1", 0), Other)) as other, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        addresses = (f"127.0.0.1:{closed.getsockname()[1]}", f"127.0.0.1:{other.server_port}", "ftp://[")
        found = [one_sentence(laptop("login", each, "--token", "podium_x")) for each in addresses]
    assert [code for code, _ in found] == [3, 3, 2]
    for (_, sentence), cause in zip(
        found, ("Connection refused", "not answer as Podium", "not a server's"), strict=True
    ):
        assert cause in sentence
    assert asked == [None]


def test_an_entry_that_fails_here_is_not_sent_and_one_that_fails_there_exits_with_1(team, tmp_path):
    run = team("quick", "Green")
    (tmp_path / "bad.py").write_bytes(policy("idle", "def create_layout(): return {}").content)
    refused = run("submit", "bad.py", "--json")
    error = json.loads(refused.stdout)["error"]
    assert (refused.returncode, error["code"], "schema_version" in error["message"]) == (
        1,
        "local_check",
        True,
    )
    assert json.loads(run("status", "--json").stdout)["submissions"] == []

    (tmp_path / "bad.py").write_text("print('\\x1b[2J')\nraise ValueError('\\x1b[31mred')")
    failed = run("submit", "bad.py", "--no-check")
    assert (failed.returncode, "[31mred" in failed.stdout, "\x1b" in failed.stdout) == (1, True, False)


@pytest.mark.slow
def test_wait_sits_out_a_cooldown_and_no_command_imports_django_or_numba(server, team):
    run = team("waiting")
    client = Client(server.address, "waiting", server.tokens["waiting"]["Red"])
    client.verdict(client.submit(POLICIES / "idle.py"))
    submit = ("submit", POLICIES / "convoy.py", "--no-check", "--wait", "--based-on", 1)
    for words in (submit, ("login", server.address), ("kit",), ("status",), ("board",), ("pull",)):
        done = run(*words, "--json", runner=podium, PYTHONPROFILEIMPORTTIME="1")
        imported = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
        assert (done.returncode, imported & {"django", "numba", "typer"}) == (0, {"typer"}), done.stdout
        printed = json.loads(done.stdout)
    assert (printed["version"], printed["file"], printed["submission"]["id"]) == (1, "waiting-2.py", 2)


@pytest.mark.slow
def test_watching_goes_on_after_the_server_is_back(server, team):
    page = f"{server.address}/competitions/quick/"
    with subprocess.Popen([PODIUM, "board", page, "--watch", "--json"], stdout=subprocess.PIPE) as watcher:
        stopper = threading.Timer(120, watcher.kill)
        stopper.start()
        try:
            assert json.loads(watcher.stdout.readline())["records"]["steps"] == []
            sent = team("quick", "Blue")(
                "submit", POLICIES / "convoy.py", "--no-check", "--no-follow", "--json"
            )
            server.child("web").kill()
            steps = next(steps for line in watcher.stdout if (steps := json.loads(line)["records"]["steps"]))
        finally:
            stopper.cancel()
            watcher.kill()
    assert [(step["team"], step["submission"]) for step in steps] == [("Blue", json.loads(sent.stdout)["id"])]


def test_a_kit_decides_among_logins_and_submit_shows_what_the_trial_raised(server, laptop, tmp_path):
    pasted = f"\N{LEFT DOUBLE QUOTATION MARK}{server.tokens['quick']['Green']}\N{ZERO WIDTH SPACE}"
    laptop("login", server.address, input=pasted).check_returncode()
    laptop("kit").check_returncode()
    laptop("login", server.address, input=server.tokens["waiting"]["Green"]).check_returncode()
    with (tmp_path / "quick-kit/entry.py").open("a") as entry:
        entry.write("def act(seen): return 'wait' if seen.tick else 1 / 0\n")
    said = laptop("submit", "quick-kit/entry.py", "--no-follow").stderr
    assert re.search("ZeroDivisionError.*Sent to quick as", said, re.DOTALL)
