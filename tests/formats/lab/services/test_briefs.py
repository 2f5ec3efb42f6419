"""What an import of briefs refuses, and what it points out."""

import json

import pytest

from challenges.files.archive import pack
from challenges.lab.challenge import Lab
from formats.lab.contracts.values import BriefError
from formats.lab.services import briefs
from tests.support.lab import brief_zip, bundle, checked_by

pytestmark = pytest.mark.both_databases

[CLOCK] = Lab().read_briefs(brief_zip())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"verification": checked_by("python", "checks/typo.py")}, "names checks/typo.py, which is absent"),
        ({"verification": checked_by("sh", "-c", "python ./checks/typo.py; true")}, "names checks/typo.py"),
        ({"prompt": b" \n"}, "prompt.md is blank"),
        ({"id": "my clock"}, "id: Use up to 80 of A-Z"),
        ({"title": "a\nb"}, "title: Write it on one line"),
        ({"verification": checked_by("true")[:1] * 2}, "^In challenge.json: Two criteria have one id"),
    ],
)
def test_a_brief_that_cannot_be_used_is_refused(changes, cause):
    with pytest.raises(BriefError, match=cause):
        list(Lab().read_briefs(brief_zip(**changes)))


@pytest.mark.parametrize("word", ["checks/", "checks/*.py", "./checks/hands.py::test", "artifacts/checks/a"])
def test_a_check_may_name_a_folder_or_a_pattern(word):
    assert list(Lab().read_briefs(brief_zip(verification=checked_by("ls", word))))


def test_an_error_names_the_briefs_folder(tmp_path):
    (tmp_path / "challenge.json").write_text("{}")
    for source, folder in ((pack([("mine/challenge.json", b"{}")]), "mine"), (tmp_path, tmp_path)):
        with pytest.raises(BriefError, match=f"^{folder}: In challenge.json"):
            list(Lab().read_briefs(source))


def test_a_title_may_have_a_joined_emoji_and_a_version_stays_as_written():
    terms = json.loads(CLOCK.files["challenge.json"]) | {
        "title": "\U0001f469\u200d\U0001f52c",
        "version": "?",
    }
    files = {**CLOCK.files, "challenge.json": json.dumps(terms).replace('"?"', "1.10").encode()}
    [brief] = Lab().read_briefs(pack(files.items()))
    assert (brief.title, brief.version) == (terms["title"], "1.10")


def test_ids_and_versions_must_differ_in_more_than_letter_case(lab):
    briefs.add(lab.competition, brief_zip(version="2a"))
    for changes in ({"id": "Clock-Face", "version": "3"}, {"version": "2A"}):
        with pytest.raises(BriefError, match="only in letter case"):
            briefs.add(lab.competition, brief_zip(**changes))


def test_an_automated_criterion_without_a_check_is_pointed_out(lab):
    said = briefs.add(lab.competition, brief_zip(id="idle", verification=checked_by()))
    assert "idle version 1: The criterion 'hands' is called automated, but has no `check`" in said


@pytest.mark.parametrize("program", ["pyhton", "checks/hands.py"])
def test_a_check_that_cannot_be_started_is_not_the_entrants_failure(lab, program):
    briefs.add(lab.competition, brief_zip(id="broken", verification=checked_by(program)))
    submission = lab.play(bundle(challenge__id="broken"))
    assert (submission.status, lab.record(submission, lab.maintainer)["checks"]) == ("error", {})
    assert "could not be run" in lab.decide(submission, "attest").text
