"""The agent-zip format from the command line."""

import shutil
from dataclasses import replace

import pytest

from challenges.files.archive import pack
from challenges.repair.challenge import Repair
from formats.cases.contracts.case import case_files
from tests.support.agents import cases
from tests.support.commands import invoke, podium
from tests.support.data_folders import data_folder


def test_an_organizer_proves_a_case_and_gets_its_log(tmp_path, sandbox):
    for part in ("shared", "test/armor"):
        shutil.copytree(Repair.cases / part, tmp_path / part)
    (log := tmp_path / "test/armor/logs/target-build.log").unlink()
    flawed = invoke("cases", "prove", "repair", tmp_path)
    assert (flawed.returncode, "There is no logs/target-build.log" in flawed.stdout) == (1, True)
    assert invoke("cases", "prove", "repair", tmp_path, "--write").stdout == "sound  test/armor\n"
    assert "has no attribute 'encodestring'" in log.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--kit nowhere", "not a starter kit"),
        ("--seeds rular", "There is no case 'rular'. There is: confmerge"),
    ],
)
def test_a_mistake_gets_a_sentence(sandbox, options, cause):
    done = invoke("run", "repair", Repair.examples[0], *options.split())
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)


@pytest.mark.slow
def test_own_cases_are_added_to_the_preset_and_move_only_with_the_zip(tmp_path):
    def run(*arguments):
        return podium(*arguments, "--data", tmp_path / "data", cwd=tmp_path)

    data_folder(tmp_path / "data")
    sample = cases()["slugify"]
    own = replace(sample, id="mine", files={**sample.files, "source/NOTES": b"Mine."})
    (tmp_path / "own.zip").write_bytes(pack(case_files([own])))
    assert "takes no entries yet" in run("competition", "import", "agent-zip", "--slug", "cup").stderr
    assert "Cases added: 1." in run("cases", "add", "cup", "own.zip", "--replace").stdout

    (tmp_path / "cup.toml").write_text(run("competition", "export", "cup").stdout)
    refused = run("competition", "import", "cup.toml", "--slug", "copy")
    assert (refused.returncode, "needs cup-main-cases.zip" in refused.stderr) == (2, True)

    run("competition", "export", "cup", "--zip", "cup.zip")
    assert run("competition", "import", "cup.zip", "--slug", "copy").returncode == 0
    assert "Already there: 1." in run("cases", "add", "copy", "own.zip").stdout
