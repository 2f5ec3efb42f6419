"""Made-up results of the shape that a competition would give, to check a scoring with."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence

from scoring.contract import Measures
from scoring.ledger import Division, Performance, Result
from scoring.values import Metric

Values = Callable[[int, Metric], float]
"""What a team gets."""

RUNS = 36


def teams_of(measures: Measures) -> range:
    return range(1, 2 * measures.seats + 3)


def scattered(values: Sequence[float] = ()) -> Values:
    """Drawn from these, or from 0 to 100 with some ties."""
    dice = random.Random(0)
    return lambda team, metric: dice.choice(
        values or (dice.randrange(0, 101, 25), round(dice.uniform(0, 100), 3))
    )


def ledger(measures: Measures, values: Values, *, is_in_turn: bool = False) -> list[Result]:
    """Unless they come in turn, teams meet at random, and some runs end later than those begun after them."""
    dice, teams = random.Random(0), teams_of(measures)
    turns, runs = itertools.cycle(teams), []
    for index, problem in zip(
        range(RUNS * len(teams) // 4), itertools.cycle(measures.problems), strict=False
    ):
        seated = (
            list(itertools.islice(turns, measures.seats))
            if is_in_turn
            else dice.sample(teams, measures.seats)
        )
        runs.append((index, problem, seated))
    runs.sort(key=lambda run: run[0] + (0 if is_in_turn else dice.choice((0, 0, 2.5))))
    numbers, latest, results = itertools.count(1), {}, list[Result]()

    def played(index: int, problem: str, seated: Sequence[int], is_final: bool = False) -> Iterator[Result]:
        for _ in range(measures.cases[is_final] if measures.cases else 1):
            seats = tuple(
                Performance(
                    team,
                    index * measures.seats + seat + 1,
                    {metric.name: values(team, metric) for metric in measures.problems[problem]},
                    division=Division("group", "Group") if measures.has_claims else None,
                    digest=f"{index:064x}",
                    subject=f"brief-{index // len(teams) % 3}" if measures.has_claims else "",
                    is_verified=measures.has_claims,
                )
                for seat, team in enumerate(seated)
            )
            match = index + 1 if measures.seats > 1 else None
            yield Result(
                next(numbers), problem, seats, match, is_case=bool(measures.cases), is_final=is_final
            )

    for run in runs:
        results += played(*run)
        latest[run[2][0]] = run
    for run in latest.values() if measures.cases else ():
        results += played(*run, is_final=True)
    return results
