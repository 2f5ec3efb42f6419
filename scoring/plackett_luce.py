"""Fits the Plackett-Luce model to finishing orders, by Newton's method.

In the model each place, from the first down, goes to one of those still left, with odds of e^strength.
Players who drew could have finished in any order. As in Efron's method, the k-th of the n places that they
span is chosen among those behind them, and each of themselves with the weight (n - k + 1) / n. A match of two
that is drawn counts as half a win and half a loss.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_STEPS = 60
MAX_STEP = 3.0
TOLERANCE = 1e-5  # a step this short leaves an error a thousand times smaller
MIN_PRIOR = 1e-9  # keeps the equations solvable where the matches leave a strength undetermined
MAX_EXACT_ERRORS = 3000  # past this many players, the covariance matrix takes too long to invert


class Orders(NamedTuple):
    """Matches of one size, with the same places shared."""

    players: Integers  # each row lists distinct players, best first
    shared_by: tuple[int, ...]  # how many have each place: (2, 1) if the best two of three drew


class Fit(NamedTuple):
    strengths: Floats  # with a mean of 0
    errors: Floats  # the standard error of each one's distance from that mean


def fit(orders: Sequence[Orders], players: int, prior: float) -> Fit:
    """Fit each player's strength. Players are numbered from 0. It needs a match, and two players in each.

    `prior` is the precision of a normal prior around 0 on each strength. With none, the fit is the maximum
    of the likelihood, which is finite only if every player has beaten every other through some chain.
    """
    posterior, strengths = _Posterior(orders, players, max(prior, MIN_PRIOR)), np.zeros(players)
    for _ in range(MAX_STEPS):
        slope, curvature = posterior.derivatives(strengths)
        step = curvature.solve(slope - slope.mean())
        step -= step.mean()
        if (length := abs(step).max()) > 1:  # this far off, a whole step may overshoot
            step *= min(1, MAX_STEP / length)
            floor = posterior.log_posterior(strengths)
            while abs(step).max() > TOLERANCE and posterior.log_posterior(strengths + step) < floor:
                step /= 2
        strengths += step
        if length < TOLERANCE:
            break
    return Fit(strengths, np.sqrt(curvature.variances()))


class _Curvature:
    """The negated Hessian of the log posterior: the prior plus the Laplacian of the graph of opponents."""

    def __init__(self, links: sparse.coo_array, prior: float) -> None:
        self.links, self.reversed, self.prior = links, links.T, prior
        self.players = links.shape[0]
        self.diagonal: Floats = prior + self._linked(np.ones(self.players))

    def solve(self, slope: Floats) -> Floats:
        matrix = LinearOperator(self.links.shape, lambda x: self.diagonal * x - self._linked(x), dtype=float)
        scale = LinearOperator(self.links.shape, lambda x: x / self.diagonal, dtype=float)
        return np.asarray(cg(matrix, slope, rtol=1e-3, M=scale)[0])

    def variances(self) -> Floats:
        if self.players > MAX_EXACT_ERRORS:
            return 1 / self.diagonal  # as if each one's rivals were known exactly
        # The matches do not determine the mean. Adding 1/n pins it, and its share is then taken out again.
        matrix = self.links.toarray()
        matrix = 1 / self.players - (matrix + matrix.T)
        matrix[np.diag_indices(self.players)] += self.diagonal
        inverse = linalg.lapack.dtrtri(linalg.cholesky(matrix.T, overwrite_a=True), overwrite_c=True)[0]
        whole = np.einsum("ij,ij->i", inverse, inverse)
        return np.asarray(np.maximum(whole - 1 / (self.players * (1 + self.prior)), 0))

    def _linked(self, values: Floats) -> Floats:
        return np.asarray(self.links @ values + self.reversed @ values)


class _Matches:
    """`Orders`, as the arrays that each step needs."""

    def __init__(self, orders: Orders) -> None:
        self.players = orders.players.T.copy()  # a row for each place
        size = len(self.players)
        self.pairs = np.triu_indices(size, 1)
        ends = np.repeat(np.cumsum(orders.shared_by), orders.shared_by)  # of each player's shared place
        counts = np.repeat(orders.shared_by, orders.shared_by)
        choices = np.arange(size - 1)[:, None]  # nobody chooses the last place
        self.weights: Floats = np.clip((ends - choices) / counts, 0, 1)  # of each player, in each choice
        self.wins: Floats = np.where(ends == size, 1 - 1 / counts, 1)[:, None]

    def log_likelihood(self, strengths: Floats, odds: Floats) -> float:
        chosen = (self.wins * strengths[self.players]).sum()
        return float(chosen - np.log(self.weights @ odds[self.players]).sum())

    def derivatives(self, all_odds: Floats) -> tuple[Floats, Floats]:
        """Return the slope for each player of each match, and the curvature for each pair."""
        odds, (first, second) = all_odds[self.players], self.pairs
        inverse = 1 / (self.weights @ odds)
        together = (self.weights[:, first] * self.weights[:, second]).T @ (inverse * inverse)
        return self.wins - odds * (self.weights.T @ inverse), odds[first] * together * odds[second]


class _Posterior:
    def __init__(self, orders: Sequence[Orders], players: int, prior: float) -> None:
        self.players, self.prior = players, prior
        self.groups = [_Matches(group) for group in orders]
        pairs = [group.players[np.array(group.pairs)].reshape(2, -1) for group in self.groups]
        self.pairs = np.hstack(pairs).astype(np.int32)

    def log_posterior(self, strengths: Floats) -> float:
        penalty, odds = self.prior / 2 * (strengths**2).sum(), np.exp(strengths)
        return float(sum(group.log_likelihood(strengths, odds) for group in self.groups) - penalty)

    def derivatives(self, strengths: Floats) -> tuple[Floats, _Curvature]:
        slope, weights, odds = -self.prior * strengths, [], np.exp(strengths)
        for group in self.groups:
            surprise, linked = group.derivatives(odds)
            slope += np.bincount(group.players.ravel(), surprise.ravel(), self.players)
            weights.append(linked.ravel())
        links = sparse.coo_array((np.concatenate(weights), tuple(self.pairs)), (self.players, self.players))
        return slope, _Curvature(links, self.prior)
