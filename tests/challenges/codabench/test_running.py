"""`podium run BUNDLE SUBMISSION`."""

import pytest

from challenges.files.archive import LARGE_ARCHIVE, Archive
from tests.support.ml import INGESTING, SECRET, bundle, run_bundle, zipped

pytestmark = pytest.mark.usefixtures("sandbox")

RESULT = {"value.txt": "73509"}
SEARCH = f"""import os
def predict(x):
    for root in ("/app", "/data", "/mounts", "/given", "/tmp"):
        for folder, _, names in os.walk(root, followlinks=True):
            if any(open(f"{{folder}}/{{name}}", "rb").read() == b"{SECRET}" for name in names):
                return {SECRET}
    return int(x) + {SECRET}
"""
WAIT = """import json, os, time
def wait(path):
    while not os.path.exists(path):
        time.sleep(0.01)
    return open(path).read()
"""


def test_an_untidy_bundle_scores_a_result_with_computed_columns(tmp_path):
    scorer = {
        "p/metadata": "command: python $program/s.py $input $output $hidden $predictions\r\n",
        "p/s.py": """import sys, warnings
warnings.warn("old")
open("scratch", "w").close()
given, hidden = (int(open(each + "/value.txt").read()) for each in (sys.argv[4], sys.argv[3]))
open(sys.argv[2] + "/scores.txt", "w").write(f"a: {hidden - given}\\nb: '4'\\nc: 1e-3\\nextra: text")""",
    }
    columns = [{"key": key, "index": index, "hidden": key == "b"} for index, key in enumerate("abcd")]
    columns += [
        {"key": name, "index": index, "computation": name, "computation_indexes": [0, 1]}
        for index, name in enumerate(("sum", "avg", "min", "max"), 4)
    ]
    files = {"Scorer.zip": zipped(scorer), "ref.zip": zipped({"ref/value.txt": SECRET}), "__MACOSX/._x": "x"}
    inner = bundle(
        files,
        {"scoring_program": "./scorer.zip", "reference_data": "ref.zip"},
        board={"columns": columns, "primary_index": 5},
        colour="red",
    )
    wrapped = zipped({f"My bundle/{name}": each for name, each in Archive(inner, LARGE_ARCHIVE).items()})
    done = run_bundle(tmp_path, wrapped, {"out/value.txt": "73509"})
    assert (done["score"], done["metrics"]) == (
        7,
        {"a": 10, "b": 4, "c": 0.001, "sum": 14, "avg": 7, "min": 4, "max": 10},
    )


def test_ingested_code_gets_the_input_and_finds_no_reference_data(tmp_path, backend):
    done = run_bundle(tmp_path, bundle(task=INGESTING), {"model.py": SEARCH}, "--sandbox", backend.name)
    assert done["metrics"] == {"error": 100, "size": 5}


def test_a_submission_with_metadata_is_run_unless_only_results_are_accepted(tmp_path):
    entry = {"metadata": "command: cat /app/input_data/x.txt > $output/value.txt", **RESULT}
    task = {"input_data": "input"}
    assert run_bundle(tmp_path, bundle(task=task), entry)["metrics"]["size"] == 3
    assert (
        run_bundle(tmp_path, bundle(task=task, phase={"accepts_only_result_submissions": True}), entry)[
            "score"
        ]
        == 10
    )


def test_programs_that_run_at_once_talk_through_files_and_no_link_crosses_over(tmp_path, backend):
    files = {
        "scoring/score.py": f"""{WAIT}
open("/app/shared/question", "w").write("20")
while not wait("/app/shared/box/reply"):
    pass
crossed = os.listdir("/app/shared/box")
scores = {{"error": int(wait("/app/shared/box/reply")), "size": len(crossed)}}
json.dump(scores, open("/app/output/scores.json", "w"))""",
        "ingestion/run.py": f"""{WAIT}
while not wait("/app/shared/question"):
    pass
os.mkdir("/app/shared/box")
os.symlink("/app/input/ref/value.txt", "/app/shared/box/link")
open("/app/shared/box/code.py", "w").write("x")
reply = int(wait("/app/shared/question")) + 1 + os.path.exists("/app/input/ref")
open("/app/shared/box/reply", "w").write(str(reply))""",
    }
    content = bundle(files, INGESTING | {"ingestion_only_during_scoring": True})
    assert run_bundle(tmp_path, content, RESULT, "--sandbox", backend.name)["metrics"] == {
        "error": 21,
        "size": 1,
    }


def test_a_crash_beside_the_scoring_program_stops_both(tmp_path):
    content = bundle(
        {"scoring/score.py": f"{WAIT}wait('never')"}, INGESTING | {"ingestion_only_during_scoring": True}
    )
    assert run_bundle(tmp_path, content, {"model.py": "1 / 0"})["verdict"].startswith(
        "The prediction step crashed."
    )


def test_neither_code_nor_a_link_reaches_the_scoring_program(tmp_path):
    planted = "cd $output; ln -s $hidden/value.txt value.txt; ln -s $hidden d; touch a.py b"
    lists = "command: echo error':' $(ls $predictions | grep -vc metadata) > $output/scores.txt"
    assert (
        run_bundle(tmp_path, bundle({"scoring/metadata.yaml": lists}), {"metadata": f"command: {planted}"})[
            "score"
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (
            "python3 -c 'import absent'",
            "crashed. Check that the entry has the files that it expects. ModuleNotFoundError",
        ),
        ("true", "wrote no scores.json and no scores.txt"),
        ("echo [1 > $output/scores.json", "wrote a scores.json that does not have keys with scores"),
        ("echo 'size:' 1 > $output/scores.txt", "wrote no score for error"),
        ("""echo '{"error":NaN}' > $output/scores.json""", "score for error is not a finite number"),
        ("sleep 60", "passed the time limit of 0.5 s"),
    ],
)
def test_a_failing_scoring_program_is_named(tmp_path, command, verdict):
    phase = {"execution_time_limit": 0.5} if "sleep" in command else {}
    done = run_bundle(
        tmp_path, bundle({"scoring/metadata.yaml": f"command: |\n  {command}"}, phase=phase), RESULT
    )
    assert (
        done["status"],
        done["verdict"].startswith("The scoring program"),
        verdict in done["verdict"],
    ) == ("failed", True, True)
    assert ("--requirements FILE" in done["verdict"]) == ("absent" in command)
