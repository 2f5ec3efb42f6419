import json
import os
import subprocess
import sys

import pytest

from tests.support.commands import invoke, podium
from tests.support.data_folders import data_folder
from tests.support.entries import POLICIES, policy
from tests.support.packages import ROOT


def test_run_prints_status_and_score_as_json(tmp_path, sandbox):
    (tmp_path / "a.py").write_bytes(policy("convoy", "print('noise')").content)
    done = podium("run", "warehouse", "a.py", "--set", "memory=seed", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["score"]) == (0, "succeeded", 791)
    assert done.stderr == "noise\n" * 3
    assert [path.name for path in tmp_path.iterdir()] == ["a.py"]


def test_run_judges_each_file_and_fails_if_any_does(tmp_path, sandbox):
    (tmp_path / "a.py").write_bytes(policy("idle", "import os").content)
    arguments = ("run", "warehouse", POLICIES / "idle.py", tmp_path / "a.py", "--seeds", "round-1")
    done = invoke(*arguments)
    assert done.returncode == 1
    assert "remaining distance 3,924" in done.stdout
    assert "a.py: rejected. The static screen refused the file. Line 14: importing os" in done.stdout
    assert invoke(*arguments, "--set", "static_screen=false").returncode == 0


def test_run_finds_anyones_plugin(tmp_path, sandbox):
    (tmp_path / "a.py").write_text("def guess(hint): return -1")
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}/tests/support/plugin:{ROOT}/examples/guess"}
    assert (
        json.loads(podium("run", "guess", tmp_path / "a.py", "--json", env=environment).stdout)["score"]
        == 100
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run chess a.py", "office-invoices, office-week, pettingzoo"),
        ("run warehouse a.py --set ticks", "KEY=VALUE"),
        ("run warehouse a.py --set ticks=many", "ticks: Input should be a valid integer"),
        ("run warehouse a.py --sandbox jail", "There is no sandbox 'jail'"),
        ("competition import fronteer", "Name a TOML file or a preset: agent-zip, frontier, icpc"),
        ("run office-week a.py", "played by remote agents"),
        ("instance warehouse a", "has no instances"),
        ("run warehouse a.py", "There is no file a.py"),
        ("run warehouse a.py --set max_byte=1", "max_bytes"),
        ("competition export nothing", "There is no Podium data in podium-data"),
        ("competition import frontier --data /dev/null/x", "Cannot use /dev/null/x as the data folder"),
    ],
)
def test_a_mistake_gets_a_sentence(tmp_path, arguments, cause):
    done = (podium if "--data" in arguments else invoke)(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("command", ["serve", "doctor", "run warehouse a.py"])
def test_without_a_sandbox_it_stops_with_the_fix(tmp_path, command):
    done = podium(
        *command.split(), cwd=tmp_path, env={"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/none"}
    )
    assert done.returncode == 2
    assert "sudo apt-get install bubblewrap" in done.stderr


@pytest.mark.slow
def test_import_prepares_a_new_data_folder_and_export_prints_it_back(tmp_path):
    environment = {**os.environ, "PODIUM_DATA": str(tmp_path / "new")}
    assert podium("competition", "import", "frontier", "--slug", "cup", env=environment).returncode == 0
    exported = podium("competition", "export", "cup", env=environment).stdout
    (tmp_path / "cup.toml").write_text(exported)
    assert "already exists" in podium("competition", "import", tmp_path / "cup.toml", env=environment).stderr
    assert "baseline = 100" in exported
    assert "It has: cup." in podium("competition", "export", "mug", env=environment).stderr
    assert (tmp_path / "new").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_command_leaves_the_whole_database_in_its_one_file(tmp_path):
    assert podium("competition", "import", "frontier", "--data", data_folder(tmp_path)).returncode == 0
    assert [path.name for path in tmp_path.glob("podium.sqlite3*")] == ["podium.sqlite3"]


@pytest.mark.slow
def test_manage_in_a_folder_with_no_data_says_so_and_makes_none(tmp_path):
    refused = podium("manage", "changepassword", "admin", cwd=tmp_path)
    assert refused.returncode == 2
    assert refused.stderr == "There is no Podium data in podium-data. Name the folder in PODIUM_DATA.\n"
    assert "no issues" in podium("manage", "check", cwd=tmp_path).stdout
    assert "username" in podium("manage", "changepassword", "--help", cwd=tmp_path).stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_in_a_folder_that_others_can_enter_the_data_is_still_private(tmp_path):
    tmp_path.chmod(0o755)
    assert podium("competition", "import", "frontier", "--data", tmp_path).returncode == 0
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir() if path.suffix != ".lock"} == {0}


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import podium.cli", ["django", "numba", "pydantic"]),
        ("import podium.plugin, warehouse.local_runner", ["django", "numba"]),
        ("import podium.asgi, podium.urls, challenges.warehouse.challenge", ["numba"]),
        (
            "import podium.asgi, challenges.territory.challenge, scoring.ladder_rating",
            ["numba"],
        ),
    ],
)
@pytest.mark.slow
def test_heavy_libraries_load_only_where_they_are_needed(tmp_path, code, absent):
    script = f"{code}; import sys; print([name for name in {absent} if name in sys.modules])"
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment) == b"[]\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["submit", "--json"], "Missing argument"),
        (["board", "--nonsense", "--json"], "No such option"),
        (["--json", "status"], "No such option"),
        (["sumbit", "--json"], "No such command"),
        (["run", "warehouse", "absent.py", "--set", "ticks", "--json"], "KEY=VALUE"),
    ],
)
def test_a_usage_error_is_json_if_that_is_asked_for(words, cause):
    done = invoke(*words)
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"], cause in error["message"]) == (2, "usage", True)
