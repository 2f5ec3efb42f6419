"""Synthetic results, shaped like a real competition's, for checking a scoring."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence

from scoring.contract import Measures
from scoring.ledger import Division, Performance, Result
from scoring.values import Metric

Values = Callable[[int, Metric], float]  # gives a team's value for a metric

RUNS = 36


def teams_of(measures: Measures) -> range:
    return range(1, 2 * measures.seats + 3)


def random_values(values: Sequence[float] = ()) -> Values:
    """Return a function that draws from `values`, or by default from 0 to 100 with some ties."""
    rng = random.Random(0)
    return lambda *_: rng.choice(values or (rng.randrange(0, 101, 25), round(rng.uniform(0, 100), 3)))


def ledger(measures: Measures, values: Values, *, in_turn: bool = False) -> list[Result]:
    """Return results. Unless `in_turn` is set, teams meet at random and some runs finish out of order."""
    rng, teams = random.Random(0), teams_of(measures)
    turns, problems, runs = itertools.cycle(teams), itertools.cycle(measures.problems), []
    for index in range(RUNS * len(teams) // 4):
        seated = [*itertools.islice(turns, measures.seats)] if in_turn else rng.sample(teams, measures.seats)
        runs.append((index, next(problems), seated))
    runs.sort(key=lambda run: run[0] + (0 if in_turn else rng.choice((0, 0, 2.5))))
    numbers, latest, results = itertools.count(1), {}, list[Result]()

    def played(index: int, problem: str, seated: Sequence[int], is_final: bool = False) -> Iterator[Result]:
        score = measures.problems[problem][0]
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
                    cases={name: values(team, score) for name in "ab"} if measures.has_final_cases else {},
                )
                for seat, team in enumerate(seated)
            )
            match = index + 1 if measures.seats > 1 else None
            is_case = bool(measures.cases)
            yield Result(
                next(numbers),
                problem,
                seats,
                match,
                is_case=is_case,
                is_final=is_final,
                entered_at=60 * index,
            )

    for run in runs:
        results += played(*run)
        latest[run[2][0]] = run
    for run in latest.values() if measures.cases or measures.has_final_cases else ():
        results += played(*run, is_final=True)
    return results
