import json
import subprocess
import sys

import pytest

from challenges.warehouse.layout import Layout
from tests.support.entries import POLICIES, policy

STARTER = {"schema_version": 1, "shelves": Layout.starter().shelves}


@pytest.fixture
def command(tmp_path):
    def command(name, *arguments, **options):
        line = [sys.executable, "-m", f"warehouse.{name}", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, timeout=120, **options)

    return command


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_validate_layout_accepts_and_normalizes(command, tmp_path, encoding):
    (tmp_path / "in.json").write_text(json.dumps(STARTER, indent=1), encoding=encoding, newline="\r\n")
    done = command("validate_layout", "in.json", "--normalized-out", "new/out.json")
    assert (done.returncode, done.stdout) == (0, "VALID: 960 shelves, 1744 non-shelf cells\n")
    written = json.loads((tmp_path / "new/out.json").read_text())
    assert [written[key] for key in ("width", "height", "robot_count", "shelf_count")] == [52, 52, 96, 960]
    assert (written["grid"][0][:6], written["grid"][3][:6]) == ("...B.B", "...##.")
    assert written["bases"][72] == {"robot_id": 72, "side": "right", "position": [51, 3]}
    assert Layout.parse(written) == Layout.starter()


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "Cannot read"), ("{", "is not JSON"), ("[" * 200_000, "nested too deeply"), ("[]", "is a dict")],
    ids=["missing", "broken", "nested", "list"],
)
def test_validate_layout_names_the_cause(command, tmp_path, text, cause):
    if text:
        (tmp_path / "in.json").write_text(text)
    done = command("validate_layout", "in.json")
    assert done.returncode == 1
    assert done.stderr.startswith("INVALID: ")
    assert cause in done.stderr


def test_local_runner_prints_only_the_result(command, tmp_path, sandbox):
    (tmp_path / "a.py").write_bytes(policy("convoy", "print('hello')").content)
    done = command("local_runner", "a.py")
    result = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "hello\n")
    assert list(result) == [
        *("schema_version", "submission_id", "team_name", "status", "global_seeds", "replay_seed", "ticks"),
        *("score", "score_breakdown", "runtime_seconds", "policy_time_seconds", "layout_time_seconds"),
        "seed_results",
    ]
    assert result["score_breakdown"] == {"deliveries": 801, "blocked_moves": 0, "remaining_distance": 7093}
    seeds = [(each["global_seed"], each["score"], each["replay_saved"]) for each in result["seed_results"]]
    assert seeds == [("round-0", 253, False), ("round-1", 283, False), ("round-2", 265, False)]
    assert 0 < result["layout_time_seconds"] < result["policy_time_seconds"] < result["runtime_seconds"]


def test_without_a_sandbox_it_runs_plainly_and_says_so(command, tmp_path):
    (tmp_path / "layout.json").write_text(json.dumps(STARTER))
    (tmp_path / "a.py").write_text("def act(observation): return 'wait'")
    flags = ("--layout", "layout.json", "--seeds", "round-1", "--ticks", 3, "--policy-budget-seconds", 0)
    done = command(
        "local_runner", "a.py", *flags, env={"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/none"}
    )
    assert json.loads(done.stdout)["score_breakdown"]["remaining_distance"] == 3924
    assert "runs as a plain process" in done.stderr


@pytest.mark.slow
def test_eval_runner_writes_the_result_and_the_long_replay(command, tmp_path):
    names = ("--submission-id", "s1", "--team-name", "Ñandú", "--replay-seed", "round-1")
    done = command("eval_runner", POLICIES / "convoy.py", *names, "--result-out", "r", "--replay-out", "p")
    result, replay = (json.loads((tmp_path / name).read_text()) for name in "rp")
    assert (done.returncode, result["submission_id"], result["team_name"]) == (0, "s1", "Ñandú")
    assert [each["replay_saved"] for each in result["seed_results"]] == [False, True, False]
    assert (replay["global_seed"], replay["ticks"], replay["total_deliveries"]) == ("round-1", 300, 283)
    assert [frame["tick"] for frame in replay["frames"]] == list(range(301))
    shapes = {(robot["carrying"], *robot) for robot in replay["frames"][100]["robots"]}
    always = ("id", "pos", "carrying", "deliveries")
    assert shapes == {(True, *always), (False, *always, "target")}


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [(policy("idle", "while True: pass").content, "timed_out", "budget of 0.5 s"), (b"", "failed", "empty")],
    ids=["endless", "empty"],
)
def test_eval_runner_exits_with_0_for_a_failure(command, tmp_path, content, status, cause):
    (tmp_path / "a.py").write_bytes(content)
    done = command(
        "eval_runner", "a.py", "--policy-budget-seconds", 0.5, "--result-out", "r", "--replay-out", "p"
    )
    result = json.loads((tmp_path / "r").read_text())
    assert (done.returncode, result["status"], result["score"]) == (0, status, 0)
    assert cause in result["error"]
    assert (result["policy_time_seconds"] > 0) is (status == "timed_out")
    assert not (tmp_path / "p").exists()
