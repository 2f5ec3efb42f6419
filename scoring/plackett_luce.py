"""Fits the Plackett-Luce model to finishing orders, by Newton's method.

In the model each place, from the first down, goes to one of those still left, with odds of e^strength.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

Floats = NDArray[np.float64]
Orders = NDArray[np.int64]
"""Matches of one size. Each row lists distinct players, best first."""

MOST_STEPS = 60
LONGEST_STEP = 3.0
SETTLED = 1e-5  # a step this short leaves an error a thousand times smaller
LEAST_PRIOR = 1e-9  # keeps the equations solvable where the record leaves a strength open
MOST_EXACT_ERRORS = 3000  # past this many players, the covariance matrix takes too long to invert


class Fit(NamedTuple):
    strengths: Floats  # with a mean of 0
    errors: Floats  # the standard error of each one's distance from that mean


def fit(orders: Sequence[Orders], players: int, prior: float) -> Fit:
    """Players are numbered from 0. There must be a match, and none of fewer than two.

    `prior` is the precision of a normal prior around 0 on each strength. With none, the fit is the maximum
    of the likelihood, which is finite only if every player has beaten every other through some chain.
    """
    record, strengths = _Record(orders, players, max(prior, LEAST_PRIOR)), np.zeros(players)
    for _ in range(MOST_STEPS):
        slope, curvature = record.derivatives(strengths)
        step = curvature.solve(slope - slope.mean())
        step -= step.mean()
        if (length := abs(step).max()) > 1:  # this far off, a whole step may overshoot
            step *= min(1, LONGEST_STEP / length)
            floor = record.log_posterior(strengths)
            while abs(step).max() > SETTLED and record.log_posterior(strengths + step) < floor:
                step /= 2
        strengths += step
        if length < SETTLED:
            break
    return Fit(strengths, np.sqrt(curvature.variances()))


class _Curvature:
    """The log posterior's Hessian with the sign turned: the prior plus the Laplacian of who met whom."""

    def __init__(self, links: sparse.coo_array, prior: float) -> None:
        self.links, self.reversed, self.prior = links, links.T, prior
        self.players = links.shape[0]
        self.diagonal: Floats = prior + self._linked(np.ones(self.players))

    def solve(self, slope: Floats) -> Floats:
        matrix = LinearOperator(self.links.shape, lambda x: self.diagonal * x - self._linked(x), dtype=float)
        scale = LinearOperator(self.links.shape, lambda x: x / self.diagonal, dtype=float)
        return np.asarray(cg(matrix, slope, rtol=1e-3, M=scale)[0])

    def variances(self) -> Floats:
        if self.players > MOST_EXACT_ERRORS:
            return 1 / self.diagonal  # as if each one's rivals were known exactly
        # No record says where the mean lies. Adding 1/n pins it, and its share is then taken out again.
        matrix = self.links.toarray()
        matrix = 1 / self.players - (matrix + matrix.T)
        matrix[np.diag_indices(self.players)] += self.diagonal
        inverse = linalg.lapack.dtrtri(linalg.cholesky(matrix.T, overwrite_a=True), overwrite_c=True)[0]
        whole = np.einsum("ij,ij->i", inverse, inverse)
        return np.asarray(np.maximum(whole - 1 / (self.players * (1 + self.prior)), 0))

    def _linked(self, values: Floats) -> Floats:
        return np.asarray(self.links @ values + self.reversed @ values)


class _Record:
    def __init__(self, orders: Sequence[Orders], players: int, prior: float) -> None:
        self.players, self.prior = players, prior
        self.groups = [group.T.copy() for group in orders]  # a row for each place
        self.pairs = np.hstack(
            [group[np.array(np.triu_indices(len(group), 1))].reshape(2, -1) for group in self.groups]
        ).astype(np.int32)

    def log_posterior(self, strengths: Floats) -> float:
        total, odds = -self.prior / 2 * (strengths**2).sum(), np.exp(strengths)
        for group in self.groups:
            total += (strengths[group[:-1]] - np.log(_left(odds[group]))).sum()
        return float(total)

    def derivatives(self, strengths: Floats) -> tuple[Floats, _Curvature]:
        slope, weights, all_odds = -self.prior * strengths, [], np.exp(strengths)
        for group in self.groups:
            odds = all_odds[group]
            inverse = 1 / _left(odds)
            # The player in row i takes part in the choices of places 0 to i. Nobody chooses the last place.
            exposure, squares = _running(inverse), _running(inverse * inverse)
            surprise = np.vstack([1 - odds[:-1] * exposure, -odds[-1] * exposure[-1]])
            slope += np.bincount(group.ravel(), surprise.ravel(), self.players)
            weights += [(odds[i] * squares[i] * odds[i + 1 :]).ravel() for i in range(len(squares))]
        links = sparse.coo_array((np.concatenate(weights), tuple(self.pairs)), (self.players, self.players))
        return slope, _Curvature(links, self.prior)


def _left(odds: Floats) -> Floats:
    """For each place but the last, the odds of all who are left to take it."""
    return _running(odds[::-1])[:0:-1]


def _running(rows: Floats) -> Floats:
    """`cumsum` down the rows, which takes ten times as long when they are few and long."""
    sums = rows.copy()
    for index in range(1, len(sums)):
        sums[index] += sums[index - 1]
    return sums
