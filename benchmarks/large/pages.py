"""What each public page costs in a large event, over what it costs at a tenth of the size."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from django.core.cache import caches
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.figure import Figure, interleaved
from competitions.models import Competition

ROUNDS = 11
MAX_GROWTH = 1.5  # a cost that is proportional to the size would give 10
MAX_QUERIES = 10


def costs(competition: Competition) -> dict[str, tuple[float, float]]:
    """Return each page's seconds, and its ratio to the rules page, which evens out the host's speed."""
    rules, found = partial(visit_uncached, f"{competition.get_absolute_url()}rules/"), {}
    for name, address in _addresses(competition).items():
        own, unit = map(median, interleaved(ROUNDS, partial(visit_uncached, address), rules))
        found[name] = own, own / unit
    return found


def figures(competition: Competition, before: dict[str, tuple[float, float]]) -> Iterator[Figure]:
    """`before` has the costs from when the whole database was a tenth of the size."""
    with CaptureQueriesContext(connection) as queries:
        visit_uncached(competition.get_absolute_url())
    yield Figure(
        "the queries of the board's page, with nothing cached", len(queries), "", at_most=MAX_QUERIES
    )
    assert 'id="standings"' in _VISITOR.get(competition.get_absolute_url(), secure=True).text
    for name, (seconds, ratio) in costs(competition).items():
        label = f"{name}: {1000 * seconds:.0f} ms, over a tenth of the size"
        yield Figure(label, ratio / before[name][1], "x", at_most=MAX_GROWTH)


def visit_uncached(address: str, client: Client | None = None) -> None:
    caches["boards"].clear()
    response = (client or _VISITOR).get(address, secure=True)
    assert response.status_code == 200, (address, response.status_code)


_VISITOR = Client(SERVER_NAME="localhost")


def _addresses(competition: Competition) -> dict[str, str]:
    site, size = competition.get_absolute_url(), competition.submissions.count()
    middle = competition.submissions.get(number=size // 2)
    return {
        "the board": site,
        "the board's tenth page": f"{site}?page=10",
        "the overview": f"{site}overview/",
        "the projector": f"{site}projector/",
        "the submissions": f"{site}submissions/",
        "the oldest submissions": f"{site}submissions/?before=100",
        "a submission": f"{site}submissions/{middle.number}/",
        "a difference": f"{site}submissions/{middle.number}/diff/",
        "the lineage": f"{site}lineage/",
        "a team": f"{site}teams/{middle.team_id}/",
        "the list of competitions": "/",
    }
