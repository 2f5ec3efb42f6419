import random

from hypothesis import given
from hypothesis import strategies as st

from challenges.warehouse.challenge import Warehouse
from competitions.submissions.similarity import closest, fingerprint, shortlist

STARTER, ONE_WAY, YIELDING, PLANNER = (path.read_text() for path in Warehouse.examples)


def words(seed, count):
    dice = random.Random(seed)
    return " ".join(f"w{dice.randrange(10**6)}" for _ in range(count))


def test_an_edited_copy_is_traced_to_its_original_whatever_its_layout():
    edited = PLANNER.replace("    ", "\t").replace("\n", "\r\n\n") + ONE_WAY[-300:]
    key, share = closest(edited, enumerate((STARTER, YIELDING, PLANNER)))
    assert (key, 0.9 < share < 1) == (2, True)
    assert shortlist(fingerprint(edited), enumerate(map(fingerprint, (STARTER, YIELDING, PLANNER))))[0] == 2


def test_two_entries_that_share_only_the_starter_are_not_related():
    ours, theirs = STARTER + words(1, 60), STARTER + words(2, 60)
    assert closest(ours, [(1, theirs)])
    assert closest(ours, [(1, theirs)], STARTER) is closest(STARTER, [(1, STARTER)], STARTER) is None
    assert shortlist(fingerprint(ours, STARTER), [(1, fingerprint(theirs, STARTER))]) == []


def test_a_copy_does_not_take_its_originals_credit_unless_it_is_preferred():
    copies = [(9, PLANNER), (4, PLANNER), (2, YIELDING)]
    assert [closest(PLANNER, copies, preferred=key) for key in (None, 2, 9)] == [(4, 1), (4, 1), (9, 1)]


@given(st.integers(0, 99), st.integers(500, 4000), st.integers(0, 2000))
def test_the_share_is_the_true_one(seed, kept, added):
    earlier = words(seed, kept)
    _, share = closest(f"{earlier} {words(seed + 100, added)}", [(1, earlier)])
    assert share == (kept - 5) / (kept + added - 5)
