"""Verdicts and scores, through `podium run` in the real sandbox."""

import json

import pytest

from challenges.files.archive import pack
from sandboxing.files import write_tree
from tests.support.commands import invoke
from tests.support.programs import ACCEPTS, CURRENT, LEGACY, RIGHT, WRONG, doubling, judge, need, right_below

pytestmark = pytest.mark.usefixtures("sandbox")
QUICK = ("--set", "time_limit_seconds=0.2")
FOUR = {"sample/1": 1, "secret/a/1": 2, "secret/a/2": 4, "secret/b/1": 3, "secret/b/2": 5}
INTERACTIVE = {"problem.yaml": f"{CURRENT}type: interactive"}
ASKS = """import sys
n = int(open(sys.argv[1]).read())
print(n, flush=True)
sys.exit(42 if sys.stdin.readline().strip() == str(2 * n) else 43)"""


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (RIGHT, "AC"),
        (WRONG, "WA"),
        ("while True: pass", "TLE"),
        ("import time; time.sleep(99)", "TLE"),
        ("a = b'x' * (300 << 20)", "MLE"),
        (f"{RIGHT}; exit(3)", "RTE"),
        ("print('1' * (2 << 20))", "OLE"),
        ("print(", "CE"),
    ],
)
def test_each_verdict(tmp_path, source, code):
    result = judge(tmp_path, doubling(), source, *QUICK * (code == "TLE"))
    assert (result["code"], result["score"]) == (code, {"AC": 1, "CE": None}.get(code, 0))
    assert result["status"] == ("rejected" if code == "CE" else "succeeded")


def test_a_zip_in_a_wrapping_folder_and_an_entry_of_two_files(tmp_path):
    (zipped := tmp_path / "p.zip").write_bytes(
        pack((f"double/{name}", each) for name, each in doubling().items())
    )
    entry = write_tree(tmp_path / "entry", [("main.py", b"import lib"), ("lib.py", RIGHT.encode())])
    done = invoke("run", zipped, entry, "--json")
    assert (done.returncode, json.loads(done.stdout)["code"]) == (0, "AC")


@pytest.mark.parametrize(
    ("a", "b", "score"),
    [
        ("max_score: 40", "max_score: 60", 40),
        ("max_score: 40", "max_score: 60\nscore_aggregation: sum", 70),
        ("max_score: 40", "max_score: 60\nscore_aggregation: min", 40),
    ],
)
def test_current_groups(tmp_path, a, b, score):
    groups = {"data/secret/a/test_group.yaml": a, "data/secret/b/test_group.yaml": b}
    files = doubling({"problem.yaml": f"{CURRENT}type: scoring", **groups}, FOUR)
    assert judge(tmp_path, files, right_below(5))["score"] == score


def test_a_group_is_skipped_unless_the_one_that_it_requires_passes(tmp_path):
    groups = {"data/secret/a/test_group.yaml": "max_score: 40"}
    groups["data/secret/b/test_group.yaml"] = (
        "max_score: 60\nscore_aggregation: sum\nrequire_pass: [secret/a]"
    )
    result = judge(
        tmp_path, doubling({"problem.yaml": f"{CURRENT}type: scoring", **groups}, FOUR), right_below(4)
    )
    assert (result["score"], result["cases"][-1]["name"]) == (0, "secret/a/2")


@pytest.mark.parametrize(
    ("secret", "code", "score"),
    [("always_accept", "AC", 40), ("first_error accept_if_any_accepted avg", "AC", 20), ("sum", "WA", 0)],
)
def test_legacy_groups(tmp_path, secret, code, score):
    groups = {
        "problem.yaml": f"{LEGACY}type: scoring",
        "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample",
        "data/secret/testdata.yaml": f"grader_flags: {secret}",
        "data/secret/a/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 40",
        "data/secret/b/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 60",
    }
    result = judge(tmp_path, doubling(groups, FOUR), right_below(5))
    assert (result["code"], result["score"]) == (code, score)


def test_a_validator_with_a_build_script_gets_its_flags_and_gives_a_share(tmp_path):
    need("c")
    validator = {
        "problem.yaml": f"{CURRENT}type: scoring",
        "data/secret/test_group.yaml": "output_validator_args: ['0.25']",
        "output_validator/build": "#!/bin/sh\r\ncc -o run check.c\r\n",
        "output_validator/check.c": """#include <stdio.h>
            int main(int count, char **given) {
                char path[999];
                sprintf(path, "%sscore_multiplier.txt", given[3]);
                if (count > 4) fputs(given[4], fopen(path, "w"));
                return 42;
            }""",
    }
    assert judge(tmp_path, doubling(validator), WRONG)["score"] == 25


def test_included_files_case_files_and_arguments(tmp_path):
    changes = {
        "include/python3/main.py": "import sys, entry\nprint(entry.times(open('k').read(), sys.argv[1]))",
        "data/secret/1.files/k": "2",
        "data/secret/1.yaml": "args: ['21']",
    }
    assert (
        judge(tmp_path, doubling(changes, {"secret/1": 21}), "def times(a, b): return int(a) * int(b)")[
            "code"
        ]
        == "AC"
    )


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (RIGHT, "AC"),
        (f"{WRONG}; import sys; sys.stdout.flush(); input(); input()", "WA"),
        ("raise SystemExit(1)", "RTE"),
        ("input(); input()", "TLE"),
        (f"{RIGHT}; import sys; sys.stdout.flush()\nwhile True: pass", "TLE"),
    ],
)
def test_interactive_verdicts(tmp_path, source, code):
    files = doubling({**INTERACTIVE, "output_validator/judge.py": ASKS})
    assert judge(tmp_path, files, source, *QUICK * (code == "TLE"))["code"] == code


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"output_validator/v.py": ""},
            "output_validator, on the case sample/1, ended with code 0, not 42 or 43",
        ),
        (
            {"output_validator/v.py": "def"},
            "In one of the challenge's own programs: The program does not compile",
        ),
        ({**INTERACTIVE, "output_validator/v.py": "1 / 0"}, "ZeroDivisionError"),
        (
            {"output_validator/v.py": f"open('_case/feedback/score.txt', 'w').write('x')\n{ACCEPTS}"},
            "not a number",
        ),
    ],
)
def test_a_broken_validator_gives_no_verdict(tmp_path, changes, message):
    package = write_tree(tmp_path / "p", [*doubling(changes).items(), ("entry.py", RIGHT.encode())])
    error = json.loads((done := invoke("run", package, package / "entry.py", "--json")).stdout)["error"]
    assert (done.returncode, message in error["message"]) == (2, True), error


def test_the_time_limit_follows_from_the_solutions_and_each_must_get_its_verdict(tmp_path):
    slow = f"import time\nwhile time.process_time() < 0.25: pass\n{RIGHT}"
    changes = {
        "problem.yaml": "problem_format_version: 2025-09\nlimits: {time_resolution: 0.4}",
        "submissions/accepted/slow.py": slow,
        "submissions/accepted/other.kt": "",
        "submissions/wrong_answer/right.py": RIGHT,
    }
    done = invoke("package", "check", write_tree(tmp_path / "p", doubling(changes, {"secret/1": 1}).items()))
    assert done.returncode == 1
    limit, *lines = done.stdout.splitlines()
    assert limit == "Time limit: 0.8 s"
    assert [line.split()[0] for line in lines] == ["ok", "ok", "UNEXPECTED"]
    assert ("not run" in lines[0], lines[2].endswith("It should get WA.")) == (True, True)


@pytest.mark.slow
def test_a_lone_java_file_need_not_be_named_after_its_class(tmp_path):
    need("java")
    body = "System.out.println(2 * new java.util.Scanner(System.in).nextLong());"
    source = f"public class Twice {{ public static void main(String[] a) {{ {body} }} }}"
    assert judge(tmp_path, doubling(), source, name="A.java")["code"] == "AC"
    assert (
        "cannot find symbol"
        in judge(tmp_path, doubling(), source.replace("2 *", "x *"), name="A.java")["verdict"]
    )
