"""The agent-zip format from the command line."""

import shutil

import pytest

from challenges.repair.challenge import Repair
from tests.support.commands import invoke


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
