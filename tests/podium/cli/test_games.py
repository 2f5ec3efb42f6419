import gzip
import json

import pytest

from challenges.territory.challenge import Territory
from tests.support.commands import invoke

STARTER, RAIDER, SURVEYOR = Territory.examples
SHORT = ("--set", "ticks=40")


def test_files_play_each_other_and_the_house_and_their_replays_recompute(tmp_path, sandbox):
    arguments = ("run", "territory", STARTER, RAIDER, *SHORT, "--games", "3", "--replays", tmp_path, "--json")
    done = invoke(*arguments)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], "3/3" in done.stderr) == (0, "succeeded", True)
    assert [each["games"] for each in result["entries"] + result["house"]] == [3] * 5
    assert sum(each["wins"] for each in result["entries"] + result["house"]) == 3

    file = tmp_path / "game-2-replay.jsonl.gz"
    again = invoke("replay", "territory", file, "--json", "--watch", "--speed", "1000")
    assert json.loads(again.stdout)["seats"] == [
        {"place": seat["place"], "metrics": seat["metrics"]} for seat in result["matches"][1]["seats"]
    ]
    assert (again.returncode, "Tick 40 of 40" in again.stderr) == (0, True)
    file.write_bytes(gzip.decompress(file.read_bytes()).replace(b'"coverage":', b'"coverage":1'))
    forged = invoke("replay", "territory", file)
    assert (forged.returncode, "ANOTHER result" in forged.stdout) == (1, True)


def test_a_draw_is_a_shared_place_and_no_win(tmp_path, sandbox):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text("def score(): return 5")
    done = invoke("run", "auction", "a.py", "b.py", "--set", "seats=2", "--json", cwd=tmp_path)
    assert [(each["mean_place"], each["wins"]) for each in json.loads(done.stdout)["entries"]] == [(1, 0)] * 2


def test_with_more_files_than_seats_all_get_their_turn(sandbox):
    done = invoke(
        "run", "territory", *Territory.examples, *SHORT, "--set", "seats=2", "--games", "3", "--json"
    )
    result = json.loads(done.stdout)
    assert ([each["games"] for each in result["entries"]], result["house"]) == ([2, 2, 2], [])


def test_a_bot_that_would_fail_its_trial_fails_the_command(tmp_path, sandbox):
    (tmp_path / "a.py").write_text(
        "class Agent:\n  def reset(self, config): pass\n  def act(self, obs): return 'up'"
    )
    done = invoke("run", "territory", "a.py", *SHORT, cwd=tmp_path)
    assert done.returncode == 1
    assert "greedy (house)" in done.stdout
    assert "a.py: failed." in done.stdout
    assert "Input should be 'straight', 'left' or 'right'" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("run", "warehouse", STARTER, "--games", "2"), "played alone"),
        (("run", "territory", *[STARTER] * 6, "--games", "1"), "It takes 2 games"),
        (("replay", "territory", "absent.gz"), "Cannot read absent.gz"),
        (("replay", "warehouse", STARTER), "cannot be recomputed"),
    ],
)
def test_a_mistake_gets_a_sentence(sandbox, arguments, cause):
    done = invoke(*arguments)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)
