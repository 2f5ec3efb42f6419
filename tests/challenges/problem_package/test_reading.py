"""A package is read the same however it was saved, and a malformed one is refused by name."""

import re

import pytest

from challenges.problem_package.challenge import ProblemPackage
from challenges.problem_package.package import Package
from sandboxing.files import write_tree
from scoring.plugin import SettingsError
from tests.support.programs import ACCEPTS, CURRENT, LEGACY, doubling

SCORED = f"{CURRENT}type: scoring\n"
GROUPS = {"secret/a/1": 1, "secret/b/1": 2}
BOMB = "a: &a [1,1,1,1,1,1,1,1]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 8}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"problem.yaml": None}, "There is no problem.yaml"),
        ({"problem.yaml": "name: [x\nb: 1"}, "Line 2 of problem.yaml is not valid YAML"),
        ({"problem.yaml": "- a"}, "problem.yaml must have lines"),
        ({"problem.yaml": BOMB}, "problem.yaml has more than 100,000 values"),
        ({"problem.yaml": b"name: \xe9\xe9"}, "Line 1 of problem.yaml is not UTF-8"),
        (
            {"problem.yaml": "limtis: {memory: 1}"},
            "problem.yaml has the unknown key 'limtis'. Did you mean limits?",
        ),
        ({"problem.yaml": "limits: {memroy: 1}"}, "unknown key 'limits.memroy'. Did you mean memory?"),
        ({"problem.yaml": LEGACY, "data/test_group.yaml": ""}, "does not belong in a legacy package"),
        ({"data/testdata.yml": ""}, "data/testdata.yml must end with .yaml"),
        ({"data/hidden/1.in": "1"}, "data/hidden/1.in is in neither data/sample nor data/secret"),
        ({"problem.yaml": "limits: {memory: lots}"}, "problem.yaml is not valid. limits.memory"),
        ({"problem.yaml": "problem_format_version: 2099-01"}, "problem.yaml has the version '2099-01'"),
        ({"problem.yaml": f"{CURRENT}type: multi-pass"}, "'multi-pass', which Podium does not support"),
        ({"problem.yaml": f"{CURRENT}type: [submit-answer]"}, "'submit-answer', which Podium does not"),
        ({"problem.yaml": f"{CURRENT}type: interactive"}, "but output_validator/ has none"),
        ({"problem.yaml": f"{CURRENT}languages: [cobol]"}, "problem.yaml allows only cobol"),
        (
            {"problem.yaml": f"{LEGACY}validator_flags: float_tolerance"},
            "problem.yaml, float_tolerance must be",
        ),
        ({"problem.yaml": LEGACY, "output_validators/v/v.py": ACCEPTS}, "lacks `validation: custom`"),
        (
            {"problem.yaml": LEGACY, "data/testdata.yaml": "grading: custom"},
            "testdata.yaml asks for a custom grader",
        ),
        ({"problem.yaml": "name: x"}, "There is no time limit"),
        ({"problem.yaml": "name: x", ".timelimit": "soon"}, ".timelimit has the time limit 'soon'"),
        ({"static_validator/check.py": ACCEPTS}, "static_validator/ holds a static validator"),
        ({"output_validator/check.kt": ""}, "The validator output_validator cannot be built"),
        ({"data/secret/tricky.ans": None}, "data/secret/tricky.in has no tricky.ans"),
        ({"data/secret/tricky.in": None}, "data/secret/tricky.ans has no tricky.in"),
        ({"data/secret/tricky.in": None, "data/secret/tricky.ans": None}, "data/secret has no test case"),
        ({"data/secret/test_group.yaml": "max_score: 5"}, "secret/test_group.yaml gives scores"),
        ({"data/secret/tricky.yaml": "arg: [x]"}, "data/secret/tricky.yaml has the unknown key 'arg'"),
        ({"submissions/submissions.yaml": "accepted: {permitted: [OK]}"}, "submissions.yaml is not valid"),
    ],
)
def test_a_malformed_package_gets_the_file_and_the_cause(tmp_path, changes, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        ProblemPackage.from_package(write_tree(tmp_path / "p", doubling(changes).items()))


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ("", "data/secret/a/test_group.yaml needs a max_score"),
        ("max_score: 70", "adds up to 120, but that of data/secret/test_group.yaml is 100"),
        (
            "max_score: 50\nrequire_pass: secret/b",
            "data/secret/a requires 'secret/b', which is not an earlier",
        ),
    ],
)
def test_groups_must_fit_together(tmp_path, first, message):
    groups = {"data/secret/a/test_group.yaml": first, "data/secret/b/test_group.yaml": "max_score: 50"}
    with pytest.raises(SettingsError, match=re.escape(message)):
        Package.read(write_tree(tmp_path / "p", doubling({"problem.yaml": SCORED, **groups}, GROUPS).items()))


def test_a_link_out_of_the_package_is_refused(tmp_path):
    folder = write_tree(tmp_path / "p", doubling({"data/secret/tricky.in": None}).items())
    (tmp_path / "private").write_text("1")
    (folder / "data/secret/tricky.in").symlink_to(tmp_path / "private")
    with pytest.raises(SettingsError, match=r"tricky\.in' is a link to something that is not in"):
        Package.read(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_text_and_capitals_make_no_difference(tmp_path, encoding):
    def respelled(name):
        return name.replace("data/s", "Data/S").replace(".in", ".IN").replace("problem.yaml", "Problem.YAML")

    saved = {
        respelled(name): each.decode().replace("\n", "\r\n").encode(encoding)
        for name, each in doubling().items()
    }
    clutter = {"Data/Secret/._tricky.IN": b"", "Data/Secret/.gitkeep": b"", "Thumbs.db": b""}
    clean, other = (
        Package.read(write_tree(tmp_path / name, each.items()))
        for name, each in (("a", doubling()), ("b", saved | clutter))
    )
    assert (other.root, other.metadata) == (clean.root, clean.metadata)
    assert other.files.data("data/secret/tricky.in") == clean.files.data("data/secret/tricky.in")


@pytest.mark.parametrize(
    "file", [{".timelimit": "2.5\n"}, {"domjudge-problem.ini": "name='x'\ntimelimit = '2.5'\n"}]
)
def test_domjudges_time_limit_is_used(tmp_path, file):
    folder = write_tree(tmp_path / "p", doubling({"problem.yaml": "name: x", **file}).items())
    assert ProblemPackage.from_package(folder).settings["time_limit_seconds"] == 2.5
