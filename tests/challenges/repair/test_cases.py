"""The shipped cases and examples, and the ways in which a diff travels."""

import hashlib
import json
import subprocess
import sys
import time
from dataclasses import replace
from unittest import mock

import pytest

from challenges.repair.challenge import Repair
from challenges.runtime import request_handler
from challenges.runtime.driver import run_steps
from challenges.runtime.execution import execute
from formats.cases.contracts.case import CaseError
from podium.plugin import Entry
from sandboxing.plain import Plain
from tests.support.agents import FIX, agent, cases, editing, kept, patching, play

HOUR = 3600


def proof(sandbox, case):
    return run_steps(Repair(), Repair().prove(case), sandbox)


def changed(name, **files):
    case = cases()[name]
    return replace(case, files={**case.files, **files})


@pytest.mark.parametrize("name", cases())
@pytest.mark.slow
def test_each_case_fails_as_given_and_passes_with_its_reference_fix(sandbox, name):
    proved, log = proof(sandbox, cases()[name]), "logs/target-build.log"
    assert proved.flaws == ()
    assert proved.fresh_files[log].splitlines()[0] == cases()[name].files[log].splitlines()[0]


def test_the_proof_finds_a_case_that_needs_no_repair_and_a_fix_that_is_none(sandbox):
    recipe = cases()["linecount"].files["source/Makefile"].replace(b" -msse4.2", b"")
    first, second = proof(sandbox, changed("linecount", **{"source/Makefile": recipe})).flaws
    assert ("as it is given" in first, "does not apply" in second) == (True, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("manifest.json", b"{", "In manifest.json: Invalid JSON"),
        ("manifest.json", cases()["ruler"].files["manifest.json"].replace(b"/build", b"/make"), "it lacks"),
        ("hidden/checks.json", b"[]", "at least 1 item"),
        ("manifest.json", cases()["ruler"].files["manifest.json"].replace(b"dist/", b"../"), "plain path"),
    ],
)
def test_a_malformed_case_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(CaseError, match=cause):
        Repair().check_case(changed("ruler", **{name: content}))


@pytest.mark.parametrize(
    ("example", "case"), [(0, "linecount"), (1, "spread"), (2, "confmerge"), (2, "ruler")]
)
def test_the_examples_repair(sandbox, example, case):
    assert play(sandbox, Entry.read(Repair.examples[example]), case).judgement.grade == "succeeded"


@pytest.mark.parametrize("example", Repair.examples[::2])
def test_the_examples_repair_with_no_sandbox_too(example):
    assert play(Plain(), Entry.read(example)).judgement.grade == "succeeded"


def test_an_agent_gets_its_case_read_only_and_nothing_hidden(backend):
    source = """
        case = zipfile.ZipFile(space / "input/case.zip")
        places = ["/agent", "/agent/agent.yaml", "/workspace/input", "/workspace/input/case.zip"]
        print(json.dumps([os.getcwd(), [os.access(each, os.W_OK) for each in places], case.namelist()]))
        print(case.read("manifest.json").decode())
        hand_in(status="no_repair")
    """
    seen, manifest = play(backend, agent(source)).logs[0].split("\n", 1)
    case, manifest = cases()["linecount"], json.loads(manifest)
    folder, writable, names = json.loads(seen)
    assert (folder, writable, set(names)) == ("/agent", [False] * 4, set(case.public))
    assert {name.partition("/")[0] for name in names} == {
        "manifest.json",
        "source",
        "spec",
        "patches",
        "metadata",
        "logs",
    }
    assert (manifest["case_id"], manifest["validator_backend"]) == ("linecount", "sandbox")
    assert manifest["checksums"]["spec/build.sh"] == hashlib.sha256(case.files["spec/build.sh"]).hexdigest()


def test_a_worktree_agent_finds_what_its_task_names(sandbox):
    source = f"""
        task = json.loads(Path(os.environ["BB_WORKSPACE"], "input/task.json").read_text())
        assert (task["schema_version"], task["case_id"]) == ("0.1", "linecount")
        assert "-msse4.2" in Path(task["initial_build_log"]).read_text()
        assert Path(task["worktree"], "input/source/Makefile").exists()
        edit("git init -q; {FIX}; sh metadata/build.sh")
        complete(message="Done", modified_paths=["input/source/Makefile"])
    """
    report = play(sandbox, agent(source, "0.1"))
    assert (report.judgement.grade, kept(report)["repair.diff"].count(b"diff --git")) == ("succeeded", 1)


def test_line_endings_modes_and_new_and_deleted_files_survive_both_protocols(backend):
    case = changed(
        "linecount",
        **{"source/dos": b"a\r\nb\r\n", "source/old": b"x", "source/.gitattributes": b"* text eol=lf\n"},
    )
    script = rf"""{FIX}
        printf 'a\r\nc\r\nend' >source/dos; rm source/old; : >source/empty; echo new >'source/né w'
        chmod +x source/linecount.c
        cat >>spec/build.sh <<'END'
printf 'a\r\nc\r\nend' | cmp - dos
test ! -e old; test -e empty; test -s 'né w'; test -x linecount.c
END"""
    derived = play(backend, editing(script), case)
    handed_in = play(backend, patching(kept(derived)["repair.diff"]), case)
    assert derived.judgement.grade == handed_in.judgement.grade == "succeeded"
    assert b"+ test -x linecount.c" in kept(handed_in)["build.log"]


def test_a_diff_without_gits_prefixes_applies_too(sandbox):
    reference = cases()["linecount"].hidden["reference.diff"]
    plain = reference[reference.index(b"---") :].replace(b" a/", b" ").replace(b" b/", b" ")
    assert play(sandbox, patching(plain)).judgement.grade == "succeeded"


def test_trial_builds_give_the_end_of_the_log_run_out_and_stop_the_agents_clock(sandbox, monkeypatch):
    builds = []

    def taking_an_hour(request, sandbox):
        builds.append(request)
        return replace(execute(request, sandbox), seconds=HOUR)

    monkeypatch.setattr(request_handler, "execute", taking_an_hour)
    monkeypatch.setattr(
        request_handler, "time", mock.Mock(monotonic=lambda: time.monotonic() + HOUR * len(builds))
    )
    source = f"""
        answers = [trial(path="/nowhere")]
        edit("sed -i '1i seq 20000' spec/build.sh")
        answers.append(trial())
        edit("sed -i 1d spec/build.sh; {FIX}")
        answers += [trial(), trial()]
        print(json.dumps(answers))
        complete()
    """
    report = play(sandbox, agent(source, "0.1"), trial_builds=2, budget_seconds=HOUR / 2)
    answers = json.loads(report.logs[0])
    assert [(each["status"], each.get("trials_left")) for each in answers] == [
        ("refused", None),
        ("failed", 1),
        ("succeeded", 0),
        ("refused", 0),
    ]
    assert (len(answers[1]["log"]), "-msse4.2" in answers[1]["log"][-200:]) == (12 * 1024, True)
    assert (report.judgement.grade, report.outcome.seats[0]["seconds"] // HOUR) == ("succeeded", len(builds))


@pytest.mark.slow
def test_a_gigabyte_of_build_log_does_not_grow_the_worker(sandbox):
    script = f"""if True:
        import resource
        from sandboxing import backends
        from tests.support.agents import editing, kept, play
        sandbox = backends.choose("bubblewrap")
        for size in (1, 2**30):
            report = play(sandbox, editing(f"{FIX}; echo 'head -c {{size}} /dev/zero' >>spec/build.sh"))
            print(report.judgement.grade, len(kept(report)["build.log"]), resource.getrusage(0).ru_maxrss)
    """
    quiet, loud = map(
        str.split, subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    )
    assert (loud[0], int(loud[1]) < 256 * 1024) == ("succeeded", True)
    assert int(loud[2]) - int(quiet[2]) < 10 * 1024
