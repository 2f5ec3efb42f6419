"""`placing.finishers` for a whole record at once, in arrays, since a final may cover millions of seats."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.ledger import Performance, Result
from scoring.placing import finishing_order
from scoring.plackett_luce import Orders
from scoring.values import Metric


class Record(NamedTuple):
    teams: list[int]  # those that met a rival; in the orders, a team is its index here
    orders: list[Orders]


def finishing_orders(results: Sequence[Result], metrics: Sequence[Metric]) -> Record:
    by_size: dict[int, list[tuple[Performance, ...]]] = defaultdict(list)
    for result in results:
        by_size[len(result.seats)].append(result.seats)
    groups = [group for size, matches in by_size.items() for group in _ordered(matches, size, metrics)]
    teams = np.unique(np.concatenate([group.ravel() for group in groups] or [np.zeros(0, np.int64)]))
    return Record(teams.tolist(), [np.searchsorted(teams, group) for group in groups])


def _ordered(matches: list[tuple[Performance, ...]], size: int, metrics: Sequence[Metric]) -> list[Orders]:
    seats = list(chain.from_iterable(matches))
    teams: Orders = np.fromiter([seat.team for seat in seats], np.int64, len(seats)).reshape(-1, size)
    name = metrics[0].name
    scores = np.fromiter([seat.metrics[name] for seat in seats], float, len(seats)).reshape(-1, size)
    order = np.argsort(scores * -metrics[0].merit(1))
    for tied in np.flatnonzero((np.diff(np.take_along_axis(scores, order, 1)) == 0).any(axis=1)):
        order[tied] = finishing_order([seat.metrics for seat in matches[tied]], metrics)
    is_last: NDArray[np.bool_] = np.ones(teams.shape, np.bool_)
    for seat in range(1, size):
        is_last[:, :seat] &= teams[:, :seat] != teams[:, [seat]]
    teams, is_last = np.take_along_axis(teams, order, 1), np.take_along_axis(is_last, order, 1)
    distinct = is_last.sum(axis=1)
    chosen = ((count, is_last & (distinct == count)[:, None]) for count in np.unique(distinct) if count > 1)
    return [teams[mask].reshape(-1, count) for count, mask in chosen]
