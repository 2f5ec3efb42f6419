import gzip
import json
from statistics import fmean

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces

from challenges.contracts.challenge import Game
from challenges.contracts.faults import ReplayError
from challenges.environments import actions, libraries
from challenges.environments.challenge import Gymnasium, PettingZoo
from challenges.runtime.driver import evaluate
from env_api import rng, sample
from scoring.plugin import SettingsError
from tests.support.commands import podium
from tests.support.entries import entry

SEEDS = (1, 2, 2**40)
# It depends on every byte and type of the observation, and on the calls of reset().
POLICY = """
import zlib
import numpy as np

history = []

def reset():
    history.append(b"reset")

def flat(seen):
    if isinstance(seen, dict | tuple):
        return b"".join(map(flat, seen.values() if isinstance(seen, dict) else seen))
    return f"{type(seen)}{np.asarray(seen).dtype}{np.shape(seen)}".encode() + np.asarray(seen).tobytes()

def act(seen):
    history.append(flat(seen))
    number = zlib.crc32(b"".join(history[-3:]))
    if isinstance(seen, dict):
        legal = np.flatnonzero(seen["action_mask"])
        return legal[number % len(legal)]
    return ACTION
"""


def policy(action):
    exec(source := POLICY.replace("ACTION", action), namespace := {})
    return entry(source), namespace


def returns(challenge, entries, sandbox, seeds=SEEDS):
    report = evaluate(challenge, Game(tuple(map(str, seeds)), len(entries)), entries, sandbox)
    assert [each.fault for each in report.seat_reports] == [None] * len(entries)
    assert challenge.recompute(report.artifacts[0].content).recomputed == report.outcome
    return [seat["mean_return"] for seat in report.outcome.seats]


@pytest.mark.parametrize(
    ("name", "kwargs", "action"),
    [
        ("CartPole-v1", {}, "number % 2"),
        ("Pendulum-v1", {"g": 9.0}, "np.array([number % 400 / 100 - 2], np.float32)"),
        ("Blackjack-v1", {}, "number % 2"),
        ("Taxi-v4", {}, "number % 6"),  # its mask is only advice
    ],
)
def test_gymnasium_returns_are_those_of_its_own_loop(sandbox, name, kwargs, action):
    (file, own), env, expected = policy(action), gymnasium.make(name, **kwargs), []
    for seed in (each for first in SEEDS for each in (first, None)):
        own["reset"]()
        seen, total, is_over = env.reset(seed=seed)[0], 0, False
        while not is_over:
            seen, reward, *ended, _ = env.step(own["act"](seen))
            total, is_over = total + float(reward), any(ended)
        expected.append(total)
    assert returns(Gymnasium(env=name, kwargs=kwargs, episodes=2, frames=0), [file], sandbox) == [
        fmean(expected)
    ]


@pytest.mark.parametrize(
    ("name", "kwargs", "api", "action"),
    [
        ("classic/connect_four_v3", {}, "aec", "0"),
        ("classic/tictactoe-v3", {}, "aec", "0"),
        ("classic/rps_v2", {"num_actions": 5}, "aec", "(number + SEAT) % 5"),
        ("classic/rps_v2", {}, "parallel", "(number + SEAT) % 3"),
        ("sisl/pursuit_v6", {"n_pursuers": 3, "max_cycles": 20}, "parallel", "number % 5"),
    ],
)
def test_pettingzoo_returns_are_those_of_its_own_loop(sandbox, name, kwargs, api, action):
    challenge, env = (
        PettingZoo(env=name, kwargs=kwargs, api=api, frames=0),
        pettingzoo.make(api, name, **kwargs),
    )
    bots = {
        agent: policy(action.replace("SEAT", str(seat))) for seat, agent in enumerate(env.possible_agents)
    }
    totals = {agent: [] for agent in bots}
    for seed in SEEDS:
        for agent, (_, own) in bots.items():
            own["reset"]()
            totals[agent].append(0)
        started = env.reset(seed=seed)
        for agent in env.agent_iter() if api == "aec" else ():
            seen, reward, *ended, _ = env.last()
            totals[agent][-1] += reward
            env.step(None if any(ended) else bots[agent][1]["act"](seen))
        seen = started and started[0]
        while env.agents:
            seen, rewards, *_ = env.step({agent: bots[agent][1]["act"](seen[agent]) for agent in env.agents})
            for agent, reward in rewards.items():
                totals[agent][-1] += reward
    assert challenge.seats == len(bots)
    assert returns(challenge, [file for file, _ in bots.values()], sandbox) == list(
        map(fmean, totals.values())
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 9", "It must be a whole number from 0 to 8, and was 9"),
        ("return 4", "It must be an action that the action mask allows"),
        ("return None", "and was None"),
        ("import time; time.sleep(0.6); return 0", "took more than 500 ms"),
    ],
)
def test_an_illegal_or_late_action_is_a_strike_and_the_game_goes_on(sandbox, body, cause):
    challenge = PettingZoo(env="classic/tictactoe_v3", decision_ms=500, max_steps=3, frames=0)
    entries = challenge.seated(entry(f"def act(seen):\n    {body}\n"))
    report = evaluate(challenge, Game(("1",), 2), entries, sandbox)
    assert cause in str(report.seat_reports[0].fault)
    assert len(json.loads(gzip.decompress(report.artifacts[0].content))["episodes"][0]["steps"]) == 3
    assert challenge.recompute(report.artifacts[0].content).recomputed == report.outcome


def test_an_entry_cannot_end_a_costly_episode_by_crashing_and_it_fails_its_trial(sandbox):
    challenge, crashing = (
        Gymnasium(env="MountainCar-v0", frames=0),
        entry("def act(seen):\n    raise SystemExit\n"),
    )
    assert evaluate(challenge, Game(("1",)), [crashing], sandbox).outcome.seats == ({"mean_return": -200},)
    assert "SystemExit" in str(evaluate(challenge, Game(("1",), trial=True), [crashing], sandbox).fault)


def test_every_kind_of_action_space_takes_its_random_actions_and_refuses_others():
    space = spaces.Dict(
        pick=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary([2, 2])]),
        move=spaces.Box(np.float32([-1, 0, -np.inf]), np.float32([1, np.inf, np.inf])),
        dial=spaces.MultiDiscrete([2, 5], start=[1, -2]),
    )
    described = actions.describe(space)
    rng.seed(1)
    for _ in range(100):
        reply = sample(described, None, rng)
        assert space.contains(actions.to_action(described, reply))
    assert actions.to_action(described, reply | {"move": [5, -1, 1e300]})["move"].tolist()[:2] == [1, 0]
    wrong = {
        "pick": [[2, [[0, 0], [0, 0]]], [0], "x"],
        "move": [[0], [[0], 0, 0], ["0"] * 3, None],
        "dial": [[0, 0], [1, 0.5], [1, 10**30]],
    }
    for name, each in ((name, each) for name, replies in wrong.items() for each in replies):
        with pytest.raises(actions.Illegal):
            actions.to_action(described, reply | {name: each})


@pytest.mark.parametrize(
    ("challenge", "settings", "message"),
    [
        (Gymnasium, {"env": "this:CartPole-v1"}, "There is no Gymnasium environment"),  # `this` would print
        (Gymnasium, {"env": "cartpole"}, r"Did you mean CartPole-v1\?$"),
        (Gymnasium, {"kwargs": {"colour": 1}}, "unexpected keyword argument 'colour'"),
        (Gymnasium, {"kwargs": {"render_mode": "human"}}, "Leave render_mode out"),
        (PettingZoo, {"env": "rps_v2"}, "Did you mean classic/rps-v2"),
        (PettingZoo, {"api": "parallel"}, "There is no PettingZoo parallel environment"),
    ],
)
def test_settings_that_make_no_environment_are_refused(capsys, challenge, settings, message):
    with pytest.raises(SettingsError, match=message):
        challenge.configured(settings)
    assert capsys.readouterr().out == ""


def test_a_replay_has_the_environments_pictures_and_an_edit_shows(sandbox):
    challenge = Gymnasium(env="MountainCar-v0", frames=5)
    report = evaluate(challenge, Game(("7",)), [entry("def act(seen):\n    return 2\n")], sandbox)
    replay = json.loads(gzip.decompress(report.artifacts[0].content))
    assert ([each["step"] for each in replay["frames"]], replay["episodes"][0]["seed"]) == (
        [0, 50, 100, 150, 200],
        "7",
    )
    assert len({each["picture"] for each in replay["frames"]}) == 5
    replay["episodes"][0]["returns"] = [-1]
    replayed = challenge.recompute(json.dumps(replay).encode())
    assert replayed.recorded != replayed.recomputed == report.outcome
    replay["episodes"][0]["steps"].pop()
    with pytest.raises(ReplayError, match="they end before the episode does"):
        challenge.recompute(json.dumps(replay).encode())


@pytest.mark.slow
def test_an_environment_of_another_package_is_played_once_the_operator_names_its_module(
    sandbox, tmp_path, monkeypatch
):
    call = "register('Mine-v0', 'gymnasium.envs.classic_control:CartPoleEnv', max_episode_steps=3)"
    (tmp_path / "mine.py").write_text(f"from gymnasium import register; {call}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = (
        "run",
        "gymnasium",
        Gymnasium.examples[0],
        "--set",
        "env=Mine-v0",
        "--seeds",
        "1,2,3",
        "--json",
    )
    assert libraries.MODULES_VARIABLE in podium(*command).stderr
    monkeypatch.setenv(libraries.MODULES_VARIABLE, "mine")
    assert json.loads(podium(*command).stdout)["score"] == 3
