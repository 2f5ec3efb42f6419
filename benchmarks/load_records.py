"""What a board and a result cost in a large event. Import it once Django is running.

The records of one real submission are copied with other teams and scores: playing them would take a day.
"""

import copy
import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from typing import Any, TypeVar

import django
import httpx
from django.core.cache import cache
from django.db import connection, models, transaction
from django.test import Client as Browser
from django.test.utils import CaptureQueriesContext
from websockets.sync.client import connect

from benchmarks import cluster as clusters
from benchmarks.cluster import Cluster
from benchmarks.figure import Figure, p95
from benchmarks.warehouse import IDLE
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.models import Competition, Ledger, Team
from competitions.schedules.contract import Purpose
from competitions.submissions import intake
from leaderboards import recomputing
from leaderboards.models import Board
from podium.client import Client
from scoring.values import Outcome

M = TypeVar("M", bound=models.Model)
TEAMS, RESULTS = 10_000, 100_000
ROUNDS = 30
AT_ONCE = 5000


def figures(cluster: Cluster) -> Iterator[Figure]:
    small, large = (_begun(cluster, slug) for slug in ("small", "large"))
    for worker in cluster.workers:  # this process records the results
        worker.__exit__()
    _grow(small, TEAMS // 10, RESULTS // 10)
    yield Figure(f"counting {RESULTS:,} results again, as after a ruling", _grow(large, TEAMS, RESULTS), "s")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as autovacuum would have done by then
    recording: dict[Competition, list[float]] = {small: [], large: []}
    cold, dice = [], random.Random(2)
    with httpx.Client(base_url=cluster.address, trust_env=False) as browser:

        def page() -> float:
            started = time.perf_counter()
            browser.get(large.get_absolute_url()).raise_for_status()
            return 1000 * (time.perf_counter() - started)

        for _ in range(ROUNDS):
            for competition, times in recording.items():
                times.append(_seconds_to_record(competition, dice))
            cold.append(page())
        pages = _while_it_moves(cluster, large, page)
    yield Figure(
        f"the board's page, of {TEAMS:,} teams and {RESULTS:,} results: median",
        statistics.median(pages),
        "ms",
    )
    yield Figure("  95th percentile", p95(pages), "ms", at_most=50)
    yield Figure("  the first after a change, with no board open: median", statistics.median(cold), "ms")
    yield Figure("its queries, at a tenth of that size", fewer := _queries(small), "")
    yield Figure("  at that size", _queries(large), "", at_most=fewer)
    less, more = (1000 * statistics.median(times) for times in recording.values())
    yield Figure("recording a result, at a tenth of that size", less, "ms")
    yield Figure("  at that size", more, "ms", at_most=2 * less)


def _while_it_moves(cluster: Cluster, competition: Competition, page: Callable[[], float]) -> list[float]:
    """Pages at random moments, about ten a second, while a board is open and an entry is scored every 5 s."""
    address = f"ws{cluster.address.removeprefix('http')}/ws/competitions/{competition.slug}/?format=html"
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


def _begun(cluster: Cluster, slug: str) -> Competition:
    competition, [token] = clusters.bounty(slug, 1)
    with closing(Client(cluster.address, slug, token)) as client:
        client.verdict(client.submit(IDLE))
    return competition


def _like(record: M, **changes: Any) -> M:
    made = copy.copy(record)
    made.pk, made._state.fields_cache = None, {}
    vars(made).update(changes)
    return made


def _made(records: list[M]) -> list[M]:
    return type(records[0])._base_manager.bulk_create(records)


def _metrics(dice: random.Random) -> dict[str, float]:
    return {
        "deliveries": round(dice.gauss(600, 100)),
        "blocked_moves": 0,
        "remaining_distance": dice.randrange(9000),
    }


def _grow(competition: Competition, teams: int, results: int) -> float:
    """Gives the seconds that the board then took to count."""
    first, result, dice = competition.submissions.get(), competition.results.get(), random.Random(1)
    run = first.runs.get(purpose=Purpose.SCORE)
    seat = run.seats.get()
    entrants = _made([Team(competition=competition, name=f"Team {number}") for number in range(1, teams)])
    for start in range(2, results + 1, AT_ONCE):
        numbers = range(start, min(start + AT_ONCE, results + 1))
        uploads = _made([_like(first, number=n, team_id=entrants[n % len(entrants)].pk) for n in numbers])
        played = _made([_like(run, key=f"score/{each.number}", submission_id=each.pk) for each in uploads])
        scored = [(upload, own, _metrics(dice)) for upload, own in zip(uploads, played, strict=True)]
        _made(
            [
                _like(seat, run_id=own.pk, submission_id=upload.pk, metrics=m, score=m["deliveries"])
                for upload, own, m in scored
            ]
        )
        seats = [
            [result.seats[0] | {"team": upload.team_id, "submission": upload.number, "metrics": m}]
            for upload, _, m in scored
        ]
        _made(
            [
                _like(result, number=n, run_id=own.pk, seats=each)
                for n, own, each in zip(numbers, played, seats, strict=True)
            ]
        )
    Ledger.objects.filter(competition=competition).update(submissions=results, length=results)
    Board.objects.filter(phase=first.phase).update(method="")
    started = time.perf_counter()
    transaction.atomic(recomputing.refresh)(first.phase)
    return time.perf_counter() - started


def _seconds_to_record(competition: Competition, dice: random.Random) -> float:
    team = competition.teams.get(name=f"Team {dice.randrange(TEAMS // 10)}")
    intake.submit(team, Entry.read(IDLE))
    while run := runs.claim():
        report = Report() if run.purpose == Purpose.SCREEN else Report(outcome=Outcome(_metrics(dice)))
        started = time.perf_counter()
        runs.finish(run, report)
        seconds = time.perf_counter() - started  # the last is the scored one's
    return seconds


def _queries(competition: Competition) -> int:
    cache.clear()
    with CaptureQueriesContext(connection) as made:
        Browser(SERVER_NAME="localhost").get(competition.get_absolute_url())
    return len(made)
