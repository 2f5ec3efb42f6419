"""The agent-zip format from the command line, and on a real server."""

import json
import re
import shutil
import zipfile

import pytest

from challenges.repair.challenge import Repair
from podium.client import Client
from tests.support.agents import FIX, agent
from tests.support.server import Server, podium, until


def test_rehearse_plays_the_agent_zip_preset(sandbox):
    done = podium("rehearse", "agent-zip")
    assert (done.returncode, done.stderr) == (0, "")
    assert "all 16 cases are sound" in done.stdout
    assert "rule_based succeeded, score 57.143" in done.stdout


def test_the_kit_gives_the_servers_outcomes_and_a_killed_worker_repeats_only_its_case(tmp_path, sandbox):
    source = f"""
        time.sleep(3 * (case_id == "spread"))
        scripts = {{"linecount": {FIX!r}, "ruler": "rm -r source/tests", "hexbytes": "false"}}
        edit(scripts.get(case_id, "true"))
        complete()
    """
    (file := tmp_path / "agent.zip").write_bytes(agent(source, "0.1").content)
    with Server(tmp_path) as server:
        server.command("competition", "import", "agent-zip")
        client = Client(
            server.address, "agent-zip", server.command("competition", "add-team", "agent-zip", "Red")
        )
        submission = client.submit(file)
        until(lambda: server.sandbox_owners("spread"))[0].kill()
        done = client.verdict(submission)
        repeated = "FROM podium_competitions_run JOIN podium_competitions_case c ON case_id = c.id"
        assert server.query(f"SELECT name, attempts {repeated} WHERE attempts > 1") == [("spread", 2)]
        assert (done["status"], server.query("SELECT count(*) FROM podium_competitions_result")) == (
            "succeeded",
            [(7,)],
        )
        served = client.get(f"submissions/{done['id']}/cases/").json()["results"]
        (kit := tmp_path / "kit.zip").write_bytes(client.get("kit/").content)

    local = json.loads(podium("run", "repair", file, "--kit", kit, "--json").stdout)
    outcomes = {each["case"]: each["outcome"] for each in local["cases"]}
    assert outcomes == {each["case"]["name"]: each["outcome"] for each in served if each["case"]["name"]}
    assert (local["score"], set(outcomes.values())) == (
        25,
        {"succeeded", "no_fix", "invalid_patch", "agent_error"},
    )

    with zipfile.ZipFile(kit) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "agent-zip-kit"
    assert {path.name for path in folder.glob("cases/*")} == {"development"}
    assert json.loads((folder / "schemas/result.json").read_text())["required"] == ["case_id", "status"]
    command = re.search("`podium (run .*?)`", (folder / "AGENTS.md").read_text())[1].split()
    said = podium(*command, "--replays", "out", cwd=folder).stdout
    assert re.search(r"agent: 1 of 4 cases succeeded \(pass rate 25", said), said
    assert "-msse4.2" in (folder / "out/agent-linecount/repair.diff").read_text()


def test_an_organizer_proves_a_case_and_gets_its_log(tmp_path, sandbox):
    for part in ("shared", "test/armor"):
        shutil.copytree(Repair.cases / part, tmp_path / part)
    (log := tmp_path / "test/armor/logs/target-build.log").unlink()
    flawed = podium("cases", "prove", "repair", tmp_path)
    assert (flawed.returncode, "There is no logs/target-build.log" in flawed.stdout) == (1, True)
    assert podium("cases", "prove", "repair", tmp_path, "--write").stdout == "sound  test/armor\n"
    assert "has no attribute 'encodestring'" in log.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--kit nowhere", "not a starter kit"),
        ("--seeds rular", "There is no case 'rular'. There is: confmerge"),
    ],
)
def test_a_mistake_gets_a_sentence(sandbox, options, cause):
    done = podium("run", "repair", Repair.examples[0], *options.split())
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)
