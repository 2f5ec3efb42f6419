"""What a new result costs in a large event, and the board's page while results come in."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import django
import httpx
from websockets.sync.client import connect

from benchmarks.figure import Figure, p95
from benchmarks.large.event import RESULTS, TEAMS, metrics
from benchmarks.warehouse import IDLE
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.models import Competition
from competitions.schedules.contract import Purpose
from competitions.submissions import intake
from scoring.values import Outcome

ROUNDS = 30


def figures(address: str, small: Competition, large: Competition) -> Iterator[Figure]:
    recording: dict[Competition, list[float]] = {small: [], large: []}
    cold, dice = [], random.Random(2)
    with httpx.Client(base_url=address, trust_env=False) as browser:

        def page() -> float:
            started = time.perf_counter()
            browser.get(large.get_absolute_url()).raise_for_status()
            return 1000 * (time.perf_counter() - started)

        for _ in range(ROUNDS):
            for competition, times in recording.items():
                times.append(_seconds_to_record(competition, dice))
            cold.append(page())
        pages = _while_it_moves(address, large, page)
    yield Figure(
        f"the board's page, of {TEAMS:,} teams and {RESULTS:,} results: median",
        statistics.median(pages),
        "ms",
    )
    yield Figure("  95th percentile", p95(pages), "ms", at_most=50)
    yield Figure("  the first after a change, with no board open: median", statistics.median(cold), "ms")
    less, more = (1000 * statistics.median(times) for times in recording.values())
    yield Figure("recording a result, at a tenth of that size", less, "ms")
    yield Figure("  at that size", more, "ms", at_most=2 * less)


def _while_it_moves(address: str, competition: Competition, page: Callable[[], float]) -> list[float]:
    """Pages at random moments, about ten a second, while a board is open and an entry is scored every 5 s."""
    address = f"ws{address.removeprefix('http')}/ws/competitions/{competition.slug}/?format=html"
    dice, times = random.Random(3), list[float]()
    # A process, as a worker is. A thread would keep the interpreter from the client that is being timed.
    recorder = ProcessPoolExecutor(1, get_context("spawn"), django.setup)
    with connect(address, proxy=None, max_queue=None), recorder as pool:
        competition = Competition.objects.get(pk=competition.pk)  # without its plugins, for pickling
        pool.submit(_seconds_to_record, competition, random.Random(4)).result()
        for _ in range(ROUNDS // 2):
            recorded, next_at = (
                pool.submit(_seconds_to_record, competition, random.Random(dice.random())),
                time.monotonic() + 5,
            )
            while time.monotonic() < next_at:
                time.sleep(dice.expovariate(12))
                times.append(page())
            recorded.result()
    return times


def _seconds_to_record(competition: Competition, dice: random.Random) -> float:
    team = competition.teams.get(name=f"Team {dice.randrange(TEAMS // 10)}")
    intake.submit(team, Entry.read(IDLE))
    while run := runs.claim():
        report = Report() if run.purpose == Purpose.SCREEN else Report(outcome=Outcome(metrics(dice)))
        started = time.perf_counter()
        runs.finish(run, report)
        seconds = time.perf_counter() - started  # the last is the scored one's
    return seconds
