import json
import shutil

from challenges.lab.challenge import Lab
from tests.support.commands import invoke
from tests.support.lab import brief_zip, checked_by


def test_an_entrant_packs_a_folder_and_runs_the_checks(tmp_path, sandbox):
    folder = shutil.copytree(Lab.examples[0].with_name("clock_hasty"), tmp_path / "mine")
    (folder / "evidence/run.log").write_text("Another log.")
    assert "'evidence/run.log' has changed" in invoke("run", "lab", folder).stdout
    assert invoke("pack", "lab", "mine", cwd=tmp_path).returncode == 0
    done = invoke("run", "lab", tmp_path / "mine.zip", "--json")
    assert json.loads(done.stdout)["metrics"] == {"criteria_passed": 1, "checks_failed": 1}
    assert (done.returncode, "Check of hands: FAILED" in done.stderr) == (1, True)
    refused = invoke("pack", "lab", folder, "--briefs", Lab.briefs / "orbits")
    assert (refused.returncode, "There is no brief 'clock-face'" in refused.stderr) == (1, True)
    assert "There is: orbits. Give your competition's current briefs.zip with --briefs." in refused.stderr


def test_an_entrant_is_told_what_was_left_out_and_what_will_keep_a_claim_off_the_board(tmp_path, sandbox):
    folder = shutil.copytree(Lab.examples[0].with_name("clock"), tmp_path / "mine")
    text = (folder / "result.json").read_text().replace("one-shot", "one-shoot")
    (folder / "result.json").write_text(text.replace('"reproducible"', '"untested"'))
    (folder / "notes.txt").write_text("Mine.")
    shutil.copy(Lab.briefs / "clock-face/prompt.md", folder)
    packed, ran = invoke("pack", "lab", folder), invoke("run", "lab", tmp_path / "mine.zip")
    for done in (packed, ran):
        assert "not ranked. Its run class is 'one-shoot'" in done.stderr
        assert (done.returncode, "cannot be verified. It is untested" in done.stderr) == (0, True)
    assert "left out: notes.txt." in packed.stderr
    assert "no result.json at the top of the folder" in invoke("pack", "lab", folder / "evidence").stderr


def test_an_organizer_is_told_that_a_check_cannot_be_run(tmp_path, sandbox):
    (briefs := tmp_path / "briefs.zip").write_bytes(brief_zip(verification=checked_by("pyhton")))
    done = invoke("run", "lab", Lab.examples[0].with_name("clock"), "--briefs", briefs)
    assert (done.returncode, done.stderr.startswith("The check of 'hands' in clock-face")) == (2, True)
