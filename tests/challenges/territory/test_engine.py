import random
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from challenges.territory.engine import FREE, HEADINGS, WALL, Ground
from challenges.territory.kernel import enclosed
from challenges.territory.replay import MOVES
from challenges.territory.terms import Terms

UP, RIGHT, DOWN, LEFT = range(4)
A, B = b"AB"


def ground(seed="a", seats=2, size=41):
    return Ground(Terms(seed=seed, seats=seats, size=size, ticks=500, respawn_ticks=3))


def staged(*bots):
    """Bots as (x, y, heading), each on a home of 3 x 3 cells."""
    stage = ground(seats=len(bots))
    stage.land[stage.land != WALL] = FREE
    for bot, (x, y, heading) in zip(stage.bots, bots, strict=True):
        bot.x, bot.y, bot.heading = x, y, heading
        stage.land[y - 1 : y + 2, x - 1 : x + 2] = bot.mark
    return stage


def drive(stage, *routes):
    for letters in zip(*routes, strict=True):
        stage.step([MOVES[letter] for letter in letters])
    return [(bot.land, bot.trail, bot.deaths) for bot in stage.bots]


@given(arrays(np.bool_, st.tuples(st.integers(1, 12), st.integers(1, 12))))
def test_the_kernel_fills_as_a_plain_fill_does(inner):
    fence = np.pad(inner, 1)
    assert (enclosed(fence) == ndimage.binary_fill_holes(fence)).all()


def test_coming_home_claims_the_trail_and_what_it_encloses():
    stage = staged((10, 20, RIGHT), (30, 20, UP))
    assert drive(stage, "SSSSRSSRSSS", "L" * 11)[0] == (9, 10, 0)
    assert drive(stage, "RS", "LL")[0] == (9 + 11 + 5, 0, 0)
    assert (stage.land[20:24, 10:15] == A).all()


def test_a_bot_whose_trail_is_cut_loses_its_land_and_respawns_clear_of_the_others():
    stage = staged((10, 20, RIGHT), (13, 25, UP))
    assert drive(stage, "SSSSS", "SSSSS") == [(0, 0, 1), (9, 4, 0)]
    assert (A in stage.land, A in stage.trails, list(stage.view()["bots"])) == (False, False, ["B"])
    assert drive(stage, "SS", "SS")[0] == (0, 0, 1)
    assert drive(stage, "L", "S") == [(25, 0, 1), (9, 7, 0)]


def test_the_wall_and_its_own_trail_end_a_bot():
    assert drive(staged((20, 6, UP), (20, 30, UP)), "SSSSSS", "SSSLLL")[0] == (0, 0, 1)
    stage = staged((20, 20, UP), (20, 30, UP))
    assert drive(stage, "LLLLLL", "SSSSLL")[1] == (9, 5, 0)
    assert drive(stage, "L", "L")[1] == (0, 0, 1)


def test_in_a_collision_only_a_bot_at_home_survives():
    assert drive(staged((10, 20, RIGHT), (16, 20, LEFT)), "SSS", "SSS") == [(0, 0, 1)] * 2
    assert drive(staged((10, 20, RIGHT), (17, 20, LEFT)), "SSSS", "SSSS") == [(0, 0, 1)] * 2
    assert drive(staged((11, 20, DOWN), (15, 20, LEFT)), "RRRR", "SSSS") == [(9, 0, 0), (0, 0, 1)]


def test_a_bot_that_is_wholly_enclosed_crashes():
    stage = staged((10, 20, RIGHT), (14, 22, UP))
    assert drive(stage, "S" * 7 + "RSSSS" + "RSSSSSS" + "RSSS", "L" * 23)[1] == (0, 0, 1)


def wander(stage, rng, ticks):
    """Moves that make loops, by the bot's place in the circle and not by its seat."""
    for _ in range(ticks):
        moves = rng.choices(list(MOVES.values()), [5, 0.3, 2], k=len(stage.bots))
        stage.step([moves[stage._order.index(seat)] for seat in range(len(moves))])
        yield stage


@settings(max_examples=20)
@given(st.text(), st.integers(2, 8), st.integers(41, 48))
def test_the_grids_and_the_counts_always_agree(seed, seats, size):
    stage = ground(seed, seats, size)
    walls = stage.land == WALL
    assert [bot.land for bot in stage.bots] == [25] * seats
    for _ in wander(stage, random.Random(seed), 150):
        assert ((stage.land == WALL) == walls).all()
        for bot in stage.bots:
            assert (bot.land, bot.trail) == ((stage.land == bot.mark).sum(), (stage.trails == bot.mark).sum())
            assert bot.is_alive == (bot.land > 0)


def test_the_rules_never_look_at_a_seats_number():
    for seed in "abcdef":
        one, other = ground(seed, 5), ground(seed, 5)
        other.bots.reverse()
        other._order = [4 - seat for seat in other._order]
        for _ in zip(*(wander(each, random.Random(seed), 300) for each in (one, other)), strict=True):
            pass
        assert one.metrics() == other.metrics()[::-1]
        assert sum(bot.deaths for bot in one.bots) > 5


def test_every_seat_starts_everywhere_and_beside_everyone_equally_often():
    grounds = [ground(str(seed), 5) for seed in range(600)]
    for seat in range(5):
        headings = Counter(each.bots[seat].heading for each in grounds)
        neighbours = Counter(each._order[each._order.index(seat) - 1] for each in grounds)
        assert all(110 < count < 190 for count in (*headings.values(), *neighbours.values()))
        assert len(headings) == len(HEADINGS)
