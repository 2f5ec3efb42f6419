import itertools
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import fmean, pstdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.ladder.contracts import Draw
from formats.ladder.rounds_schedule import Rounds

HOUSE = (-1, -2, -3)
OPENING = datetime(2027, 1, 1, 10, tzinfo=UTC)


def lobbies(strengths, seed, seats=5, **settings):
    draw = Draw(seed=str(seed), strengths=strengths, seats={"p": seats}, house={"p": HOUSE})
    return list(Rounds(**settings).draw(draw))


@given(st.lists(st.floats(0, 3000), min_size=1, max_size=40), st.integers(2, 8), st.integers())
def test_every_bot_plays_once_and_house_bots_fill_only_one_lobby(ratings, seats, seed):
    strengths = dict(enumerate(ratings))
    drawn = lobbies(strengths, seed, seats)
    assert sorted(bot for lobby in drawn for bot in lobby.seats if bot >= 0) == list(strengths)
    assert {len(lobby.seats) for lobby in drawn} == {seats}
    fillers = [found for lobby in drawn if (found := [bot for bot in lobby.seats if bot < 0])]
    assert [len(set(each)) for each in fillers] == [min(3, -len(ratings) % seats)] * bool(
        len(ratings) % seats
    )
    assert len({lobby.seed for lobby in drawn}) == len(drawn)
    assert drawn == lobbies(dict(reversed(strengths.items())), seed, seats)


def test_lobbies_group_similar_ratings_and_rivals_and_seats_vary():
    rng = random.Random(1)
    strengths = {bot: rng.gauss(1000, 200) for bot in range(52)}
    drawn = [lobby.seats for seed in range(100) for lobby in lobbies(strengths, seed)]
    spreads = [pstdev(map(strengths.get, seats)) for seats in drawn if min(seats) >= 0]
    assert fmean(spreads) < 0.5 * pstdev(strengths.values())
    for bot in strengths:
        own = [seats for seats in drawn if bot in seats]
        assert len(set(itertools.chain(*own))) > 12
        assert len({seats.index(bot) for seats in own}) == 5
    with_the_house = Counter(bot for seats in drawn if min(seats) < 0 for bot in seats if bot >= 0)
    assert max(with_the_house.values()) < 20


def test_equal_ratings_are_shuffled():
    assert len({frozenset(lobbies(dict.fromkeys(range(10), 1000), seed)[0].seats) for seed in range(20)}) > 15


@pytest.mark.parametrize(
    ("last", "due"), [(None, 0), (0, 15), (0.02, 15), (7.5, 15), (7.6, 30), (14.9, 30), (15, 30), (601, 615)]
)
def test_rounds_keep_to_their_times_and_never_come_close_together(last, due):
    started = None if last is None else OPENING + timedelta(minutes=last)
    assert Rounds().next_round_at(OPENING, started) == OPENING + timedelta(minutes=due)
