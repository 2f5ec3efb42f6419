import random
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from competitions.judging import rulings
from competitions.models import Competition, Result, Ruling
from leaderboards import recomputing, refreshing
from leaderboards.models import Board, Row, Tally, sort_key
from tests.support.entries import entry
from tests.support.scores import finish, start

NUMBERS = st.lists(st.floats(allow_nan=False) | st.integers(-(2**53), 2**53), min_size=2, max_size=2)


@given(NUMBERS, NUMBERS)
def test_sort_keys_sort_as_their_numbers_do(a, b):
    assert (sort_key(a) < sort_key(b), sort_key(a) == sort_key(b)) == (a < b, a == b)


@pytest.mark.parametrize(
    "scoring",
    [
        {"plugin": "frontier-bounty"},
        {"plugin": "frontier-bounty", "settings": {"order": "submitted"}},
        {"plugin": "best-score"},
    ],
)
@pytest.mark.slow
def test_the_stored_board_always_equals_one_recomputed_from_the_ledger(make_event, admin_user, scoring):
    event, dice, unfinished = make_event(scoring=scoring, in_flight_limit=0), random.Random(1), []
    for turn in range(25):
        unfinished.append(start(event, dice.choice("ABCD")))
        while unfinished and dice.random() < 0.55:
            finish(unfinished.pop(dice.randrange(len(unfinished))), 90 + turn + dice.randrange(10))
        if turn % 5 == 4 and Result.objects.exists():
            action, result = dice.choice(["void", "void", "restore"]), dice.choice(Result.objects.all())
            rulings.append(Ruling(action=action, result=result, reason="test", author=admin_user))
        recomputed = recomputing.recompute(event.phase)
        for table in ("standings", "results"):
            assert [row.as_value() for row in Row.objects.filter(table=table)] == recomputed.ranked(table)
        assert Tally.objects.get().summary == recomputed.summary
        assert Tally.objects.get().sizes == Counter(table for table, _ in recomputed.rows)
    assert len(event.standings("score")) == 4


def test_counted_by_upload_an_award_is_provisional_while_an_earlier_one_is_unfinished(make_event):
    event = make_event(scoring={"plugin": "frontier-bounty", "settings": {"order": "submitted"}})
    early, late = start(event, "Red"), start(event, "Blue")
    finish(late, 110)
    assert event.standings("points", "provisional") == [("Blue", 55, True)]
    finish(early, 105)
    assert event.standings("points", "provisional") == [("Blue", 40, False), ("Red", 15, False)]


def test_a_scorings_bug_loses_no_result_and_the_board_says_so(make_event):
    event = make_event(scoring={"plugin": "fragile"})
    event.play(5)
    assert event.play(13, "Blue").status == "succeeded"
    assert (event.board()["stale"], event.standings("score")) == (True, [("Red", 5)])
    Competition.objects.update(scoring_settings={"breaks_on": 0})
    rulings.refresh_boards(event.competition.pk)
    assert (event.board()["stale"], event.standings("score")) == (False, [("Blue", 13), ("Red", 5)])


def test_an_upload_moves_the_board_on_without_reading_the_ledger(event):
    event.play(110)
    before = event.board()
    with CaptureQueriesContext(connection) as made:
        refreshing.refresh(event.phase)
    assert [query for query in made if Result._meta.db_table in query["sql"]] == []
    event.submit(1, "Blue")
    assert event.board() == before | {"number": before["number"] + 2, "evaluating": 1}


def test_a_lost_board_is_rebuilt(event):
    event.play(110)
    Board.objects.all().delete()
    event.play(111, "Blue")
    assert event.standings() == [("Red", 55), ("Blue", 11)]


def test_a_bounty_works_on_another_challenge_where_lower_is_better(make_event):
    bounty = {"plugin": "frontier-bounty", "settings": {"baseline": 100, "curve": "linear"}}
    event = make_event(challenge="guess", scoring=bounty, seeds=["a"])
    secret = random.Random("a").randrange(100)
    event.play(entry("def guess(hint): return -1"))
    event.play(entry(f"def guess(hint): return {secret}"), "Blue")
    assert event.standings("points", "score") == [("Blue", 99, 1), ("Red", 0, 100)]
