"""A vectorized `Placing.finishers` for all matches at once, since a final may cover millions of seats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scoring.ledger import Performance, Result
from scoring.placing import Placing
from scoring.plackett_luce import Integers, Orders


def finishing_orders(results: Sequence[Result], placing: Placing) -> tuple[list[int], list[Orders]]:
    """Return the teams that met a rival, and the orders, in which a team is its index in that list."""
    by_size: dict[int, list[tuple[Performance, ...]]] = defaultdict(list)
    for result in results:
        by_size[len(result.seats)].append(result.seats)
    groups = [group for size, matches in by_size.items() for group in _ordered(matches, size, placing)]
    teams = np.unique(np.concatenate([group.players.ravel() for group in groups] or [np.zeros(0, np.int64)]))
    return teams.tolist(), [Orders(np.searchsorted(teams, ids), shared) for ids, shared in groups]


def _ordered(matches: list[tuple[Performance, ...]], size: int, placing: Placing) -> Iterator[Orders]:
    seats, score = list(chain.from_iterable(matches)), placing.metrics[0]
    teams: Integers = np.fromiter([seat.team for seat in seats], np.int64, len(seats)).reshape(-1, size)
    name = score.name
    scores = np.fromiter([seat.metrics[name] for seat in seats], float, len(seats)).reshape(-1, size)
    order, places = np.argsort(scores * -score.merit(1)), np.tile(np.arange(size), (len(matches), 1))
    for tied in np.flatnonzero((np.diff(np.take_along_axis(scores, order, 1)) == 0).any(axis=1)):
        by_seat = placing.places([seat.metrics for seat in matches[tied]])
        order[tied], places[tied] = sorted(range(size), key=by_seat.__getitem__), sorted(by_seat)
    is_last: NDArray[np.bool_] = np.ones(teams.shape, np.bool_)
    for seat in range(1, size):
        is_last[:, :seat] &= teams[:, :seat] != teams[:, [seat]]
    teams, is_last = np.take_along_axis(teams, order, 1), np.take_along_axis(is_last, order, 1)
    distinct = is_last.sum(axis=1)
    for count in np.unique(distinct[distinct > 1]):
        mask = is_last & (distinct == count)[:, None]
        yield from _by_draws(teams[mask].reshape(-1, count), places[mask].reshape(-1, count))


def _by_draws(teams: Integers, places: Integers) -> Iterator[Orders]:
    """Group the matches by which of their places are shared."""
    is_behind = np.diff(places) > 0
    has_no_draw = is_behind.all(axis=1)
    if has_no_draw.any():
        yield Orders(teams[has_no_draw], (1,) * teams.shape[1])
    patterns, of_match = np.unique(is_behind[~has_no_draw], axis=0, return_inverse=True)
    drawn = teams[~has_no_draw]
    for index, pattern in enumerate(patterns):
        yield Orders(drawn[of_match == index], tuple(np.diff(np.flatnonzero([1, *pattern, 1])).tolist()))
