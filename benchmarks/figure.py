"""A measurement and its target."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    at_most: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most

    def __str__(self) -> str:
        verdict = "MISSED" if self.is_missed else "met"
        target = "" if self.at_most is None else f"at most {self.at_most:.4g}: {verdict}"
        decimals = 0 if isinstance(self.value, int) else 3
        return f"{self.label:<62}{self.value:>9.{decimals}f} {self.unit:<4} {target}".rstrip()


def interleaved(rounds: int, *calls: Callable[[], object]) -> list[list[float]]:
    """Each call's times in seconds. They take turns, and swap order, so that a busy spell hits all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for number in range(rounds):
        for call, own in list(zip(calls, times, strict=True))[:: -1 if number % 2 else 1]:
            started = time.perf_counter()
            call()
            own.append(time.perf_counter() - started)
    return times


def report(figures: Iterable[Figure]) -> int:
    """Prints them as they come, and gives the exit code."""
    missed = 0
    for figure in figures:
        print(f"  {figure}", flush=True)
        missed += figure.is_missed
    return 1 if missed else 0


def p95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]
