"""The ladder: its final, its draw, recording a match, and how soon the board finds the true order."""

import random
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import choix
import numpy as np
from scipy.stats import spearmanr

from benchmarks.figure import Figure, interleaved
from challenges.contracts.challenge import Game
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import evaluate
from challenges.territory.challenge import Territory
from formats.ladder.contracts import Draw
from formats.ladder.rounds_schedule import Rounds
from podium import data
from sandboxing import backends
from scoring.board import Board
from scoring.contract import STANDINGS, Measures
from scoring.ladder_rating import Ladder
from scoring.ledger import Performance, Result

MEASURES = Measures({"territory": Territory.metrics}, seats=5, lower_seat_wins_ties=("territory",))
HOUSE = (-1, -2, -3)
SIMULATIONS = 11
MAX_ROUNDS = 500


def figures() -> Iterator[Figure]:
    yield from _final()
    strengths = dict(enumerate(np.random.default_rng(1).normal(1000, 200, 10_000).tolist()))
    [times] = interleaved(5, lambda: list(Rounds().draw(_draw("a", strengths))))
    yield Figure("drawing a round for 10,000 bots", min(times), "s", at_most=1)
    with tempfile.TemporaryDirectory() as folder:
        data.prepare(Path(folder))
        from benchmarks import ladder_records

        yield from ladder_records.figures()
    for bots in (22, 102, 502):
        needed = [_rounds_needed(bots, np.random.default_rng(seed)) for seed in range(SIMULATIONS)]
        label = f"rounds to a rank correlation of 0.9, {bots} bots ({min(needed)} to {max(needed)})"
        yield Figure(label, statistics.median(needed), "")
    yield _match()


def _final() -> Iterator[Figure]:
    dice, lobbies = np.random.default_rng(1), random.Random(1)
    true = dict(enumerate(dice.normal(size=500).tolist()))
    results = [_played(number, lobbies.sample(range(500), 5), true, dice) for number in range(1, 10_001)]
    orders = [[each.seat.team for each in Territory.placing().finishers(result)] for result in results]
    ours, theirs = map(
        min,
        interleaved(
            5, lambda: list(Ladder().final(results, MEASURES)), lambda: choix.ilsr_rankings(500, orders)
        ),
    )
    yield Figure("choix.ilsr_rankings, 500 bots and 10,000 matches", theirs, "s")
    yield Figure("the final of the same, from results to rows with intervals", ours, "s", at_most=theirs / 10)
    yield Figure("  times faster", theirs / ours, "x")


def _played(number: int, teams: Sequence[int], true: dict[int, float], dice: np.random.Generator) -> Result:
    """Gumbel noise on each strength makes the orders those of the Plackett-Luce model."""
    shown = np.array([true[team] for team in teams]) + dice.gumbel(size=len(teams))
    coverages = (60 * np.exp(shown / 2) / np.exp(shown / 2).sum()).tolist()
    metrics = ({"coverage": each, "mean_coverage": each / 2, "deaths": 0} for each in coverages)
    return Result(number, "territory", tuple(map(Performance, teams, teams, metrics)), match=number)


def _draw(seed: str, strengths: dict[int, float]) -> Draw:
    return Draw(seed=seed, strengths=strengths, seats={"territory": 5}, house={"territory": HOUSE})


def _rounds_needed(bots: int, dice: np.random.Generator) -> int:
    true = dict(zip((*HOUSE, *range(bots)), dice.normal(size=bots + len(HOUSE)).tolist(), strict=True))
    ladder, board, number = Ladder(), Board(), 0
    for played in range(1, MAX_ROUNDS):
        ratings = {bot: ladder.strength(board.get(STANDINGS, bot)) for bot in range(bots)}
        for lobby in Rounds().draw(_draw(str(dice.random()), ratings)):
            number += 1
            ladder.count(board, _played(number, lobby.seats, true, dice), MEASURES)
        ranked = [true[row.team] for row in reversed(board.ranked(STANDINGS)) if row.team not in HOUSE]
        if spearmanr(range(bots), ranked).statistic >= 0.9:
            return played
    return MAX_ROUNDS


def _match() -> Figure:
    entries = [Entry.read(path) for path in (*Territory.examples, *Territory.house_bots)][:5]
    sandbox = backends.choose("auto")
    Territory.warm_up()
    reports = [evaluate(Territory(), Game((str(seed),), seats=5), entries, sandbox) for seed in range(7)]
    return Figure("a match of five sandboxed bots", statistics.median(each.seconds for each in reports), "s")
