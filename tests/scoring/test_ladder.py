import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from papersseum import rating as papersseum

from challenges.territory.challenge import Territory
from scoring.contract import HISTORY, STANDINGS, Measures
from scoring.ladder import Ladder
from scoring.ledger import Action, Performance, Result, Ruling
from scoring.orders import finishing_orders
from scoring.placing import finishers, head_to_head
from scoring.plugin import SettingsError
from scoring.values import Metric

MEASURES = Measures({"p": Territory.metrics}, seats=5)


def match(number, teams, coverages, **more):
    metrics = ({"coverage": each, "mean_coverage": 0, "deaths": 0} for each in coverages)
    return Result(number, "p", tuple(map(Performance, teams, teams, metrics)), **{"match": number, **more})


def random_matches(dice, count):
    """Of 2 to 5 seats, with ties at every level, and some bots in two seats."""
    results = []
    for number in range(1, count + 1):
        teams = dice.sample(range(1, 30), 2) + dice.choices(range(1, 9), k=dice.choice([0, 1, 3, 3, 3]))
        seats = (
            Performance(
                team,
                team,
                {
                    "coverage": dice.choice([0, 0, dice.uniform(0, 60)]),
                    "mean_coverage": dice.choice([1, dice.uniform(0, 30)]),
                    "deaths": dice.randrange(2),
                },
            )
            for team in dice.sample(teams, len(teams))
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
        due = [theirs.elo[bot], theirs.sigma(bot), theirs.conservative(bot), theirs.games[bot]]
        assert [row[key] for key in ("rating", "uncertainty", "score", "games")] == pytest.approx(
            due, abs=1e-9, rel=0
        )


@given(st.randoms(use_true_random=True))
def test_any_order_of_delivery_gives_the_same_board_even_with_repeats(dice):
    drawn = random_matches(dice, 12)
    recorded = [Result(n, "p", each.seats, each.match) for n, each in enumerate(dice.sample(drawn, 12), 1)]
    twice = recorded + dice.sample(recorded, 5)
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


def test_head_to_head_counts_a_bot_in_two_seats_once():
    results = [match(1, [1, 9, 2, 9], [5, 8, 3, 1]), match(2, [2, 1], [7, 7])]
    records = head_to_head(1, (finishers(each, Territory.metrics) for each in results))
    assert records == {2: {"ahead": 1, "behind": 1}, 9: {"ahead": 1}}


def test_the_final_places_each_match_as_the_ratings_do():
    results = [*random_matches(random.Random(3), 500), match(501, [77, 77], [1, 2])]
    teams, groups = finishing_orders(results, Territory.metrics)
    due = [[seat.team for _, seat in finishers(each, Territory.metrics)] for each in results[:-1]]
    assert sorted([teams[index] for index in order] for group in groups for order in group) == sorted(due)
    assert 77 not in teams


def test_the_final_says_which_places_are_really_apart():
    results = [match(n, [1, 2, 3, 4], [9, 5 + n % 2, 5.5, 0]) for n in range(1, 61)]
    rows = {row.team: row.cells for row in Ladder().final(results, MEASURES)}
    assert [rows[team]["places"] for team in (1, 2, 3, 4)] == ["1", "2\N{EN DASH}3", "2\N{EN DASH}3", "4"]
    assert all(row["low"] < row["strength"] < row["high"] and row["games"] == 60 for row in rows.values())
    assert rows[2]["strength"] == pytest.approx(rows[3]["strength"])


def test_a_challenge_that_is_played_alone_is_refused():
    with pytest.raises(SettingsError, match="at least two seats"):
        Ladder().tables(Measures({"p": Territory.metrics}))
