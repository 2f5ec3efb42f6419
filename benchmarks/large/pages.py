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


def figures(small: Competition, large: Competition) -> Iterator[Figure]:
    with CaptureQueriesContext(connection) as queries:
        visit_uncached(large.get_absolute_url())
    yield Figure(
        "the queries of the board's page, with nothing cached", len(queries), "", at_most=MAX_QUERIES
    )
    for (name, fewer), more in zip(_addresses(small).items(), _addresses(large).values(), strict=True):
        calls = (partial(visit_uncached, address) for address in (fewer, more))
        before, after = map(median, interleaved(ROUNDS, *calls))
        label = f"{name}: {1000 * after:.0f} ms, over a tenth of the size"
        yield Figure(label, after / before, "x", at_most=MAX_GROWTH)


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
        "the rules": f"{site}rules/",
    }
