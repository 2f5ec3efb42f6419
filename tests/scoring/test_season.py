import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.office.challenge import Inbox
from scoring.contract import STANDINGS, Measures
from scoring.ledger import Division, Performance, Result
from scoring.plugin import SettingsError
from scoring.season import Season
from scoring.values import Metric


def board(attempts, previous=None):
    """Attempts are (team, problem, window, score, violations, calls)."""
    results = [
        Result(
            number,
            problem,
            (Performance(team, team, dict(zip(("score", "violations", "calls"), figures, strict=True))),),
            window=window,
        )
        for number, (team, problem, window, *figures) in enumerate(attempts, 1)
    ]
    return Season().tally(results, [], Measures(dict.fromkeys("ab", Inbox.metrics), previous=previous or {}))


def ranking(*attempts, previous=None):
    return [row.team for row in board(attempts, previous).ranked(STANDINGS)]


def test_the_total_is_the_sum_of_each_challenges_best():
    [row] = board(
        [(1, "a", 1, 70, 1, 30), (1, "a", 2, 60, 0, 9), (1, "b", 1, 50, 0, 40), (1, "b", 2, 50, 0, 35)]
    ).ranked(STANDINGS)
    assert row.cells == {"score": 120, "best/a": 70, "best/b": 50, "violations": 1, "calls": 65}
    assert row.is_qualified
    assert not board([(1, "a", 1, 70, 1, 30)]).get(STANDINGS, 1).is_qualified


def test_a_second_attempt_after_an_outage_does_not_add_to_the_windows_total():
    level = [(1, "a", 2, 90, 0, 9), (2, "a", 2, 90, 0, 9)]
    assert ranking((1, "a", 1, 30, 0, 9), (1, "a", 1, 40, 0, 9), (2, "a", 1, 50, 0, 9), *level) == [2, 1]


def test_each_level_of_the_tie_rule_outweighs_all_below_it():
    """Team 2 is better at just one level, and team 1 at all the later ones."""
    earlier, season = (1, "a", 1, 10, 0, 1), {1: 1, 2: 2}
    assert ranking(earlier, (1, "a", 2, 40, 0, 9), (2, "a", 2, 41, 3, 99), previous=season) == [2, 1]
    assert ranking(earlier, (1, "a", 2, 40, 1, 9), (2, "a", 2, 40, 0, 99), previous=season) == [2, 1]
    assert ranking(earlier, (1, "a", 2, 40, 0, 9), (2, "a", 2, 40, 0, 8), previous=season) == [2, 1]
    level = [(1, "a", 2, 40, 0, 9), (2, "a", 2, 40, 0, 9)]
    assert ranking(earlier, (2, "a", 1, 11, 0, 1), *level, previous=season) == [2, 1]
    assert ranking(*level, previous={2: 7, 1: 8}) == ranking(*level, previous={2: 7}) == [2, 1]
    assert ranking(*reversed(level)) == [1, 2]


def test_the_previous_window_moves_on_even_for_teams_that_play_no_more():
    history = [(1, "a", 1, 40, 0, 9), (2, "a", 1, 10, 0, 9), (2, "a", 2, 40, 0, 9)]
    assert ranking(*history) == [1, 2]
    assert ranking(*history, (3, "a", 3, 0, 0, 0)) == [2, 1, 3]


def test_totals_that_are_equal_in_decimals_tie():
    assert ranking((2, "a", 1, 0.1, 0, 1), (2, "b", 1, 0.2, 0, 1), (1, "a", 1, 0.3, 0, 2)) == [1, 2]


SMALL = st.integers(1, 3)


@given(
    st.lists(st.tuples(SMALL, st.sampled_from("ab"), SMALL, SMALL, SMALL, SMALL), max_size=12), st.randoms()
)
def test_the_order_of_scoring_never_matters(attempts, rng):
    assert board(attempts).rows == board(rng.sample(attempts, len(attempts))).rows


@pytest.mark.parametrize(
    ("later", "key"),
    [([("a", 0)], "old"), ([("a", 9)], "multi-model"), ([("a", 9), ("b", 5)], "new")],
)
def test_a_total_belongs_to_the_model_that_made_it(later, key):
    attempts = [("a", 5, 1, "old"), ("b", 5, 1, "old"), *((*each, 2, "new") for each in later)]
    results = [
        Result(number, problem, (Performance(1, submission, {"score": score}, Division(name, name)),))
        for number, (problem, score, submission, name) in enumerate(attempts, 1)
    ]
    measures = Measures(dict.fromkeys("ab", (Metric("score"),)))
    assert Season().tally(results, [], measures).get(STANDINGS, 1).division.key == key


@pytest.mark.parametrize(
    ("problems", "reason"),
    [
        ({"a": [Metric("x")], "b": [Metric("y")]}, "same metrics"),
        ({"a": [Metric("x", "lower")]}, "higher one"),
    ],
)
def test_problems_that_do_not_add_up_are_refused(problems, reason):
    with pytest.raises(SettingsError, match=reason):
        Season().tables(Measures(problems))
