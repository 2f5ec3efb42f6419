import math
import random
from itertools import groupby
from operator import itemgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from papersseum import rating as papersseum

from challenges.territory.challenge import Territory
from competitions.plugins.plugin_set import measures_of
from scoring.contract import HISTORY, STANDINGS, Measures
from scoring.finishing_orders import finishing_orders
from scoring.ladder_rating import Ladder
from scoring.ledger import Action, Performance, Result, Ruling
from scoring.placing import head_to_head
from scoring.plugin import SettingsError
from scoring.values import Metric

MEASURES = measures_of({"p": Territory()})
WITH_DRAWS = Measures({"p": Territory.metrics}, seats=5)


def match(number, teams, coverages, **more):
    metrics = ({"coverage": each, "mean_coverage": 0, "deaths": 0} for each in coverages)
    return Result(number, "p", tuple(map(Performance, teams, teams, metrics)), **{"match": number, **more})


def random_matches(rng, count):
    """Of 2 to 5 seats, with ties at every level, and some bots in two seats."""
    results = []
    for number in range(1, count + 1):
        teams = rng.sample(range(1, 30), 2) + rng.choices(range(1, 9), k=rng.choice([0, 1, 3, 3, 3]))
        seats = (
            Performance(
                team,
                team,
                {
                    "coverage": rng.choice([0, 0, rng.uniform(0, 60)]),
                    "mean_coverage": rng.choice([1, rng.uniform(0, 30)]),
                    "deaths": rng.randrange(2),
                },
            )
            for team in rng.sample(teams, len(teams))
        )
        results.append(Result(number, "p", tuple(seats), match=number))
    return results


def cells(results, rulings=(), scoring=None, measures=MEASURES):
    board = (scoring or Ladder()).tally(results, rulings, measures)
    return {row.team: row.cells for row in board.ranked(STANDINGS)}


def test_ratings_equal_papersseums_over_a_thousand_matches():
    results, theirs = random_matches(random.Random(1), 1000), papersseum.Ladder()
    assert sum(len({seat.team for seat in each.seats}) < len(each.seats) for each in results) > 100
    for result in results:
        scores = [
            {**seat.metrics, "time_avg_coverage": seat.metrics["mean_coverage"], "pid": index}
            for index, seat in enumerate(result.seats)
        ]
        before = {bot: (theirs.elo[bot], theirs.games[bot]) for bot in theirs.elo}
        for bot, after in papersseum.elo_update(before, scores, [seat.team for seat in result.seats]).items():
            theirs.elo[bot], theirs.games[bot] = after
    ours = cells(results)
    assert list(ours) == sorted(theirs.elo, key=theirs.conservative, reverse=True)
    for bot, row in ours.items():
        expected = [theirs.elo[bot], theirs.sigma(bot), theirs.conservative(bot), theirs.games[bot]]
        assert [row[key] for key in ("rating", "uncertainty", "score", "games")] == pytest.approx(
            expected, abs=1e-9, rel=0
        )


@given(st.randoms(use_true_random=True))
def test_any_order_of_delivery_gives_the_same_board_even_with_repeats(rng):
    drawn = random_matches(rng, 12)
    recorded = [Result(n, "p", each.seats, each.match) for n, each in enumerate(rng.sample(drawn, 12), 1)]
    twice = recorded + rng.sample(recorded, 5)
    assert Ladder().tally(twice, [], MEASURES).rows == Ladder().tally(drawn, [], MEASURES).rows


def test_voiding_gives_the_board_and_the_final_without_the_match():
    results, void = random_matches(random.Random(2), 40), [Ruling(41, Action.VOID, result=7)]
    without, ladder = results[:6] + results[7:], Ladder()
    assert ladder.tally(results, void, MEASURES).rows == ladder.tally(without, [], MEASURES).rows
    assert cells(results, void) != cells(results)
    assert list(ladder.final(ladder.in_order(results, void), MEASURES)) == list(
        ladder.final(without, MEASURES)
    )


def test_a_match_that_a_disqualification_leaves_one_bot_of_is_not_rated():
    results = [match(1, [1, 2], [9, 0]), match(2, [1, 2, 3], [0, 9, 5])]
    assert cells(results, [Ruling(3, Action.DISQUALIFY, team=2)]) == cells([match(2, [1, 3], [0, 5])])


def test_every_number_is_a_setting():
    scoring = Ladder(place_bonus=(3,), start=0, scale=100, margin=2, k=10, uncertainty=80, caution=1)
    moved = 10 * (1 / (1 + math.exp(-(5 + 3 - 4) / 2)) - 0.5)
    second = moved + 10 * (1 / (1 + math.exp(3 / 2)) - 1 / (1 + 10 ** (-2 * moved / 100)))
    row = cells([match(1, [1, 2], [5, 4]), match(2, [2, 1], [0, 0])], scoring=scoring)[1]
    assert (row["rating"], row["score"]) == pytest.approx((second, second - 80 / math.sqrt(3)))


def test_a_lower_score_wins_where_lower_is_better_and_a_huge_margin_does_no_harm():
    measures = Measures({"p": [Metric("coverage", better="lower")]}, seats=2)
    assert [row["rating"] for row in cells([match(1, [1, 2], [1e300, 3])], measures=measures).values()] == [
        1016,
        984,
    ]


def test_the_history_has_each_rating_with_its_match():
    board = Ladder().tally([match(4, [1, 2], [9, 0]), match(6, [2, 1], [50, 0])], [], MEASURES)
    first, second = (row.cells for row in board.ranked(HISTORY) if row.team == 1)
    assert (first["match"], second["match"]) == (4, 6)
    assert first["rating"] + second["change"] == second["rating"] == board.get(STANDINGS, 1).cells["rating"]


def test_a_draw_moves_no_rating_unless_the_challenge_gives_ties_to_the_lower_seat():
    drawn = [match(1, [1, 2], [5, 5])]
    assert [row["rating"] for row in cells(drawn, measures=WITH_DRAWS).values()] == [1000, 1000]
    assert {team: round(row["rating"], 1) for team, row in cells(drawn).items()} == {1: 1002.6, 2: 997.4}


def test_a_shared_place_gets_the_mean_of_its_bonuses():
    scoring = Ladder(place_bonus=(9, 5, 1))
    shared = cells([match(1, [1, 2, 3, 4, 5], [8, 8, 2, 2, 2])], scoring=scoring, measures=WITH_DRAWS)
    scores = [8 + 7, 8 + 7, *[2 + 1 / 3] * 3]
    assert shared == cells([match(1, [1, 2, 3, 4, 5], scores)], scoring=Ladder(place_bonus=()))


@given(st.randoms(use_true_random=True))
def test_with_draws_no_rating_or_strength_depends_on_the_seats(rng):
    lobbies = [[(team, rng.randrange(3)) for team in rng.sample(range(1, 8), 5)] for _ in range(6)]

    def board():
        results = [match(n, *zip(*rng.sample(each, 5), strict=True)) for n, each in enumerate(lobbies, 1)]
        rows = Ladder().tally(results, [], WITH_DRAWS, with_final=True).rows
        return {key: row.cells.get("strength") or row.cells["rating"] for key, row in rows.items()}

    assert board() == pytest.approx(board(), abs=1e-6)


def test_head_to_head_counts_a_bot_in_two_seats_once():
    results = [match(1, [1, 9, 2, 9], [5, 8, 3, 1]), match(2, [2, 1], [7, 7])]
    for measures, tie in ((MEASURES, "behind"), (WITH_DRAWS, "drawn")):
        records = head_to_head(1, map(measures.placing("p").finishers, results))
        assert records == {2: {"ahead": 1, tie: 1}, 9: {"ahead": 1}}


@pytest.mark.parametrize("measures", [MEASURES, WITH_DRAWS])
def test_the_final_places_each_match_as_the_ratings_do(measures):
    results = [*random_matches(random.Random(3), 500), match(501, [77, 77], [1, 2])]
    placing = measures.placing("p")
    teams, groups = finishing_orders(results, placing)
    expected = [
        [
            sorted(each.seat.team for each in level)
            for _, level in groupby(placing.finishers(result), itemgetter(0))
        ]
        for result in results[:-1]
    ]
    found = [
        [sorted(teams[index] for index in level) for level in np.split(order, np.cumsum(shared_by)[:-1])]
        for players, shared_by in groups
        for order in players
    ]
    assert (sorted(found), 77 in teams) == (sorted(expected), False)


def test_the_final_says_which_places_are_really_apart():
    results = [match(n, [1, 2, 3, 4], [9, 5 + n % 2, 5.5, 0]) for n in range(1, 61)]
    rows = {row.team: row.cells for row in Ladder().final(results, MEASURES)}
    assert [rows[team]["places"] for team in (1, 2, 3, 4)] == ["1", "2\N{EN DASH}3", "2\N{EN DASH}3", "4"]
    assert all(row["low"] < row["strength"] < row["high"] and row["games"] == 60 for row in rows.values())
    assert rows[2]["strength"] == pytest.approx(rows[3]["strength"])


def test_a_challenge_that_is_played_alone_is_refused():
    with pytest.raises(SettingsError, match="at least two seats"):
        Ladder().tables(Measures({"p": Territory.metrics}))
