"""Gymnasium and PettingZoo: what the sandbox adds to a step, a whole game, and pairing a Swiss round."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import gymnasium

from benchmarks.figure import Figure, interleaved
from challenges.environments.challenge import Gymnasium, PettingZoo
from formats.tournament.stages.swiss import Swiss
from formats.tournament.stages.values import Game as StageGame
from formats.tournament.stages.values import GameKey, Games, Lineup, Pair
from podium.plugin import Entry, Game, Sandbox, choose_sandbox, evaluate

ROUNDS = 7
FEW, MANY = 2, 42  # episodes of 500 steps
BALANCER = "def act(seen):\n    return int(seen[2] + seen[3] / 2 + seen[0] / 50 + seen[1] / 10 > 0)\n"
TEAMS = 1000


def figures() -> Iterator[Figure]:
    yield from _cart_pole(sandbox := choose_sandbox())
    yield from _connect_four(sandbox)
    yield from _swiss()


def _cart_pole(sandbox: Sandbox) -> Iterator[Figure]:
    """Compare the cost of more episodes, which leaves out the start of the sandbox."""
    entry, steps = Entry("entry.py", BALANCER.encode()), dict[int, set[float]]()
    exec(BALANCER, policy := dict[str, Any]())

    def sandboxed(episodes: int) -> None:
        outcome = evaluate(
            Gymnasium(frames=0), Game(tuple(map(str, range(episodes)))), [entry], sandbox
        ).outcome
        assert outcome
        steps.setdefault(episodes, set()).add(round(outcome.seats[0]["mean_return"] * episodes))

    def own_loop(episodes: int) -> None:
        env, count = gymnasium.make("CartPole-v1"), 0
        for seed in range(episodes):
            seen, is_over = env.reset(seed=seed)[0], False
            while not is_over:
                seen, _, is_terminated, is_truncated, _ = env.step(policy["act"](seen))
                count, is_over = count + 1, is_terminated or is_truncated
        steps.setdefault(episodes, set()).add(count)

    calls = [partial(each, episodes) for each in (sandboxed, own_loop) for episodes in (FEW, MANY)]
    few, many, own_few, own_many = map(median, interleaved(ROUNDS, *calls))
    [[fewer], [more]] = steps.values()  # both ways gave the same returns
    ours, theirs = (1000 * each / (more - fewer) for each in (many - few, own_many - own_few))
    yield Figure("a step of CartPole, in Gymnasium's own loop", theirs, "ms")
    yield Figure(f"a step of CartPole, in {sandbox.name}", ours, "ms")
    yield Figure("what the sandbox adds to a step", ours - theirs, "ms", at_most=0.15)
    yield Figure("starting and ending a run", few - ours * fewer / 1000, "s")


def _connect_four(sandbox: Sandbox) -> Iterator[Figure]:
    entries = [Entry.read(PettingZoo.examples[0])] * 2
    calls = (
        partial(evaluate, each, Game(("1",), 2), entries, sandbox)
        for each in (PettingZoo(frames=0), PettingZoo())
    )
    bare, drawn = map(median, interleaved(ROUNDS, *calls))
    yield Figure("a game of Connect Four, with no pictures", bare, "s")
    yield Figure("the same game, with its pictures", drawn, "s")


def _swiss() -> Iterator[Figure]:
    stage, rng, slowest = Swiss(games=1), random.Random(1), 0.0
    lineup, games = Lineup({team: team for team in range(1, TEAMS + 1)}), dict[GameKey, StageGame]()
    while not stage.play(lineup, games).is_over:
        [times] = interleaved(3, partial(_pair, stage, lineup, games))
        slowest = max(slowest, median(times))
        lineup = replace(lineup, pairings=[*lineup.pairings, _pair(stage, lineup, games)])
        due = (key for match in stage.play(lineup, games).matches for _, key in match.series.due)
        games |= {key: StageGame(0, rng.choice((0, 0.5, 1)), 0) for key in due}
    yield Figure(
        f"pairing the slowest of {len(lineup.pairings)} Swiss rounds of {TEAMS:,} teams",
        slowest,
        "s",
        at_most=2,
    )


def _pair(stage: Swiss, lineup: Lineup, games: Games) -> Sequence[Pair]:
    return stage.next_pairings(lineup, stage.play(lineup, games))
