"""Makes a large event. Import it once Django is running.

The rows of one real submission are copied with other teams and scores, since playing them would take a day.
"""

import copy
import random
from contextlib import closing
from typing import Any, TypeVar

from django.db import connection, models, transaction

from benchmarks import cluster as clusters
from benchmarks.cluster import Cluster
from benchmarks.services import until
from benchmarks.warehouse import IDLE
from competitions.models import Competition, Ledger, ParentLink, Team
from competitions.schedules.contract import Purpose
from leaderboards import rebuilding, refreshing
from leaderboards.models import Tally
from podium.client import Client

M = TypeVar("M", bound=models.Model)

TEAMS, RESULTS = 10_000, 100_000
AT_ONCE = 5000


def begun(cluster: Cluster, slug: str) -> Competition:
    competition, [token] = clusters.bounty(slug, 1)
    with closing(Client(cluster.address, slug, token)) as client:
        client.verdict(client.submit(IDLE))
    return competition


def _like(record: M, **changes: Any) -> M:
    made = copy.copy(record)
    made.pk, made._state.fields_cache = None, {}
    vars(made).update(changes)
    return made


def _saved(records: list[M]) -> list[M]:
    return type(records[0])._base_manager.bulk_create(records)


def metrics(dice: random.Random) -> dict[str, float]:
    return {
        "deliveries": round(dice.gauss(600, 100)),
        "blocked_moves": 0,
        "remaining_distance": dice.randrange(9000),
    }


def grow(competition: Competition, teams: int, results: int) -> None:
    """Copy the only submission, and compute the board. Each copy is built on an entry shortly before it."""
    first, result, dice = competition.submissions.get(), competition.results.get(), random.Random(1)
    run = first.runs.get(purpose=Purpose.SCORE)
    seat = run.seats.get()
    entrants = _saved([Team(competition=competition, name=f"Team {number}") for number in range(1, teams)])
    for start in range(2, results + 1, AT_ONCE):
        numbers = range(start, min(start + AT_ONCE, results + 1))
        uploads = _saved([_like(first, number=n, team_id=entrants[n % len(entrants)].pk) for n in numbers])
        parents = (uploads[dice.randrange(max(0, n - 100), n)] for n in range(1, len(uploads)))
        _saved(
            [
                ParentLink(submission=own, parent=parent)
                for own, parent in zip(uploads[1:], parents, strict=True)
            ]
        )
        played = _saved([_like(run, key=f"score/{each.number}", submission_id=each.pk) for each in uploads])
        scored = [(upload, own, metrics(dice)) for upload, own in zip(uploads, played, strict=True)]
        _saved(
            [
                _like(seat, run_id=own.pk, submission_id=upload.pk, metrics=m, score=m["deliveries"])
                for upload, own, m in scored
            ]
        )
        seats = [
            [result.seats[0] | {"team": upload.team_id, "submission": upload.number, "metrics": m}]
            for upload, _, m in scored
        ]
        _saved(
            [
                _like(result, number=n, run_id=own.pk, seats=each)
                for n, own, each in zip(numbers, played, seats, strict=True)
            ]
        )
    Ledger.objects.filter(competition=competition).update(submissions=results, length=results)
    transaction.atomic(refreshing.recount)(first.phase)
    rebuilding.rebuild_due()
    wait_for_boards()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would have done by then


def wait_for_boards() -> None:
    until(lambda: not Tally.objects.filter(state=Tally.State.CURRENT, is_updating=True).exists())
