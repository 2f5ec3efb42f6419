import papersseum
import pytest
from papersseum.replay_io import loads_replay
from papersseum.sandbox.runner import run_sandboxed_match
from papersseum.templates import STARTER_AGENT
from podium_papersseum.challenge import Papersseum

from podium.plugin import Entry, Game, evaluate

PATIENT = {
    "decision_ms": 30_000,
    "silence_seconds": 30,
    "setup_seconds": 30,
}  # a busy machine changes no move


@pytest.mark.slow
@pytest.mark.release
def test_a_whole_match_is_that_of_the_librarys_own_runner_and_its_replay_loads_there(tmp_path, sandbox):
    (starter := tmp_path / "starter.py").write_text(STARTER_AGENT)
    bots = [starter, Papersseum.examples[1], *Papersseum.house_bots]
    report = evaluate(Papersseum(**PATIENT), Game(("7",), 5), list(map(Entry.read, bots)), sandbox)
    theirs = run_sandboxed_match(7, bots, act_timeout_ms=30_000, reset_timeout_s=30, hard_timeout_s=30)

    names = [metric.name for metric in Papersseum.metrics]
    assert list(report.outcome.seats) == [{name: seat[name] for name in names} for seat in theirs["scores"]]
    assert len({seat["time_avg_coverage"] for seat in theirs["scores"]}) == 5
    replay = loads_replay(report.artifacts[0].content)
    assert replay == loads_replay(theirs["replay"])
    assert (replay["engine_hash"], len(replay["action_log"])) == (papersseum.ENGINE_HASH, 1800)


@pytest.mark.parametrize(
    ("move", "strikes"), [("True", 3), ("3", 3), ("'1'", 3), ("numpy.int64(1)", 0), ("1.0", 0)]
)
def test_a_move_is_valid_if_the_library_takes_it(move, strikes, sandbox):
    source = f"import numpy, papersseum\nclass Agent(papersseum.Agent):\n def act(self, obs): return {move}"
    challenge = Papersseum(decisions=3, **PATIENT)
    report = evaluate(challenge, Game(("a",), 5), challenge.seated(Entry("bot.py", source.encode())), sandbox)
    assert report.seat_reports[0].strikes == strikes
    assert [row[0] for row in loads_replay(report.artifacts[0].content)["action_log"]] == [
        int(not strikes)
    ] * 3
