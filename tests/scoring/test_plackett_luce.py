from itertools import chain, permutations, product

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring import plackett_luce
from scoring.plackett_luce import Orders


def fit(orders, players, prior):
    groups = [np.array([order for order in orders if len(order) == size]) for size in set(map(len, orders))]
    return plackett_luce.fit([Orders(each, (1,) * each.shape[1]) for each in groups], players, prior)


def sample_orders(rng, strengths, matches, sizes=(5,)):
    """Draw finishing orders from the model itself."""
    lobbies = (rng.choice(len(strengths), rng.choice(sizes), replace=False) for _ in range(matches))
    return [lobby[np.argsort(-strengths[lobby] - rng.gumbel(size=len(lobby)))].tolist() for lobby in lobbies]


@pytest.mark.parametrize("sizes", [(5,), (2,), (2, 3, 4, 5)])
def test_without_a_prior_it_agrees_with_choix(sizes):
    rng = np.random.default_rng(1)
    orders = sample_orders(rng, rng.normal(size=30), 1500, sizes)
    theirs = choix.ilsr_rankings(30, orders, tol=1e-12)
    assert fit(orders, 30, prior=0).strengths == pytest.approx(theirs - theirs.mean(), abs=1e-6)


def test_with_a_prior_it_agrees_with_choix():
    rng = np.random.default_rng(2)
    orders = sample_orders(rng, rng.normal(size=8), 20)
    theirs = choix.opt_rankings(8, orders, alpha=0.05, tol=1e-10)  # its penalty is alpha * sum of squares
    assert fit(orders, 8, prior=0.1).strengths == pytest.approx(theirs, abs=1e-5)


def test_two_draws_count_as_a_win_and_a_loss():
    wins = [[0, 1], [0, 1], [1, 2]]
    drawn = plackett_luce.fit([Orders(np.array(wins), (1, 1)), Orders(np.array([[2, 0]] * 2), (2,))], 3, 0.1)
    assert np.array(drawn) == pytest.approx(np.array(fit([*wins, [2, 0], [0, 2]], 3, prior=0.1)))


def test_shared_places_count_about_as_all_their_orders_do_together():
    rng, shapes = np.random.default_rng(5), [(2, 1, 1), (1, 3), (2, 2), (1, 2, 1), (4,)]
    true = rng.normal(size=8)
    groups = [Orders(np.array(sample_orders(rng, true, 40, (4,))), shape) for shape in shapes]
    every_order = []
    for players, shared_by in groups:
        for match in players:
            orders = list(product(*map(permutations, np.split(match, np.cumsum(shared_by)[:-1]))))
            every_order += [list(chain(*order)) for order in orders] * (24 // len(orders))
    ours, expected = plackett_luce.fit(groups, 8, prior=0), fit(every_order, 8, prior=0)
    assert ours.strengths == pytest.approx(expected.strengths, abs=0.1)  # though every match has a draw
    assert ours.errors == pytest.approx(expected.errors * 24**0.5, rel=0.1)


def test_the_intervals_hold_the_true_strengths_as_often_as_they_claim():
    rng, held = np.random.default_rng(3), []
    for _ in range(60):
        true = rng.normal(size=20)
        strengths, errors = fit(sample_orders(rng, true, 150), 20, prior=0.1)
        held.extend(abs(strengths - (true - true.mean())) < 1.96 * errors)
    assert 0.93 < np.mean(held) < 0.97


def test_a_huge_field_gets_errors_close_to_the_exact_ones(monkeypatch):
    rng = np.random.default_rng(4)
    orders = sample_orders(rng, rng.normal(size=200), 2000)
    exact = fit(orders, 200, prior=0.1).errors
    monkeypatch.setattr(plackett_luce, "MAX_EXACT_ERRORS", 100)
    assert fit(orders, 200, prior=0.1).errors == pytest.approx(exact, rel=0.05)


def test_unbeaten_winless_and_disconnected_players_stay_finite_and_uncertain():
    strengths, errors = fit([[0, 1, 2]] * 200 + [[3, 4], [4, 3]] * 100, 6, prior=0.1)
    assert 10 > strengths[0] > strengths[1] > strengths[2] > -10
    assert strengths[3:] == pytest.approx([0, 0, 0], abs=1e-6)
    assert errors.min() > 1  # nothing says how the groups compare


@given(
    st.lists(st.lists(st.integers(0, 7), min_size=2, max_size=8, unique=True), min_size=1, max_size=12),
    st.sampled_from([0, 1e-4, 0.1, 50]),
    st.sampled_from([1, 300]),
)
def test_any_matches_give_finite_figures(orders, prior, repeats):
    fitted = fit(orders * repeats, 8, prior)
    assert np.isfinite(fitted).all()
    if prior:  # then there is one maximum, at which the gradient vanishes
        slope = -prior * fitted.strengths
        for order in orders:
            for place in range(len(order) - 1):
                odds = np.exp(fitted.strengths[order[place:]])
                slope[order[place:]] -= repeats * odds / odds.sum()
                slope[order[place]] += repeats
        assert slope == pytest.approx(0, abs=1e-5)
