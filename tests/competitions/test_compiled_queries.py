"""A compiled query gives what the plain one would."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.transaction import TransactionManagementError

from competitions.compiled_queries import compiled, related
from competitions.models import Competition, Ledger, Submission, Team

pytestmark = pytest.mark.both_databases


def chosen(name, number, before):
    found = Submission.objects.filter(team__name=name, number__gt=number).select_related("team")
    return found.filter(submitted_at__lt=before) if before else found


def test_it_is_built_once_for_each_shape_and_reads_fresh_rows(event):
    built = []
    fetch = compiled(lambda *arguments: built.append(1) or chosen(*arguments))
    counts = set()
    for name in ("Red", "Blue's %s", "Red"):
        at = event.play(101, name).submitted_at
        for arguments in (
            (name, n, t) for n in (0, 1, 2) for t in (None, at, at + timedelta(microseconds=1))
        ):
            found = fetch(*arguments)
            assert found == list(chosen(*arguments))
            assert {each.team.name for each in found} <= {name}
            counts.add(len(found))
    assert (len(built), counts) == (4, {0, 1, 2})


@pytest.mark.django_db(transaction=True)
def test_threads_share_the_sql_but_not_their_arguments_or_connections(event):
    fetch = compiled(lambda team: Team.objects.filter(pk=team).values_list("name", flat=True))
    names = {event.team(name).pk: name for name in ("Red", "Blue", "Green")}

    def read_often(key):
        try:
            return {name for _ in range(100) for name in fetch(key)}
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(read_often, names)) == [{name} for name in names.values()]


@pytest.mark.django_db(transaction=True)
def test_a_lock_outside_a_transaction_is_refused(event):
    event.submit(101)  # the lock's SQL has been built by now
    with pytest.raises(TransactionManagementError):
        Ledger.lock(event.competition.pk)


def test_related_rows_know_their_owner_and_a_prefetch_is_used(event, django_assert_num_queries):
    competition, prefetched = Competition.objects.get(), Competition.objects.prefetch_related("phases").get()
    with django_assert_num_queries(1):
        [phase] = related(competition.phases)
        assert phase.competition is competition
        assert related(prefetched.phases) == [phase]
