"""The agent-zip format on a real server, and its kit on a team's machine."""

import json
import re
import zipfile

import pytest

from podium.client import Client
from tests.support.agents import FIX, agent
from tests.support.commands import invoke
from tests.support.server import Server, prepare, preset

pytestmark = pytest.mark.slow


def test_the_kit_gives_the_servers_outcomes_and_a_killed_worker_repeats_only_its_case(tmp_path, sandbox):
    source = f"""
        if case_id == "spread": os.kill(os.getpid(), 19)  # SIGSTOP
        scripts = {{"linecount": {FIX!r}, "ruler": "rm -r source/tests", "hexbytes": "false"}}
        edit(scripts.get(case_id, "true"))
        complete()
    """
    (file := tmp_path / "agent.zip").write_bytes(agent(source, "0.1").content)
    tokens = prepare(tmp_path / "data", ["Red"], **{"agent-zip": preset("agent-zip")})
    with Server(tmp_path, "--workers", "1") as server:
        client = Client(server.address, "agent-zip", tokens["agent-zip"]["Red"])
        submission = client.submit(file)
        server.kill_in_mid_run()
        done = client.verdict(submission)
        repeated = "FROM podium_competitions_run JOIN podium_competitions_case c ON input_id = c.id"
        assert server.query(f"SELECT name, attempts {repeated} WHERE attempts > 1") == [("spread", 2)]
        assert (done["status"], server.query("SELECT count(*) FROM podium_competitions_result")) == (
            "succeeded",
            [(7,)],
        )
        served = client.get(f"submissions/{done['id']}/cases/").json()["results"]
        (kit := tmp_path / "kit.zip").write_bytes(client.get("kit/").content)

    local = json.loads(invoke("run", "repair", file, "--kit", kit, "--json").stdout)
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
    said = invoke(*command, "--replays", "out", cwd=folder).stdout
    assert re.search(r"agent: 1 of 4 cases succeeded \(pass rate 25", said), said
    assert "-msse4.2" in (folder / "out/agent-linecount/repair.diff").read_text()
