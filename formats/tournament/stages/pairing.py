"""Pairs a Swiss round."""

import itertools
from collections.abc import Mapping, Sequence

from formats.tournament.stages.values import Pair

BYE = -1  # stands in for a team
Met = set[frozenset[int]]


def pair(ranked: Sequence[int], points: Mapping[int, float], earlier: Sequence[Pair]) -> list[Pair]:
    """Pair the teams, which come best first. No pair repeats, unless every way to pair them has a repeat.

    An odd number of teams must include one that has had no bye.
    """
    met = {frozenset((one, BYE if other is None else other)) for one, other in earlier}
    teams, bye = list(ranked), []
    if len(teams) % 2:
        bye = [next(team for team in reversed(teams) if frozenset((team, BYE)) not in met), BYE]
        teams.remove(bye[0])
    pairs, left = _by_halves(teams, points, met)
    if left:
        pairs = _repaired(pairs, left + bye, points, met)
    elif bye:
        pairs.append((bye[0], BYE))
    places = {team: place for place, team in enumerate([*ranked, BYE])}
    ordered = sorted(
        (sorted(each, key=places.__getitem__) for each in pairs),
        key=lambda each: (each[1] == BYE, places[each[0]]),
    )
    return [(one, None if other == BYE else other) for one, other in ordered]


def _by_halves(
    teams: list[int], points: Mapping[int, float], met: Met
) -> tuple[list[tuple[int, int]], list[int]]:
    """Pair the top half of each group with equal points against its bottom half. The rest move down."""
    pairs, moved_down = [], list[int]()
    for _, group in itertools.groupby(teams, points.__getitem__):
        waiting, moved_down, rest = moved_down, [], list(group)
        while waiting or rest:
            start = 0 if waiting else len(rest) // 2 - 1
            team = (waiting or rest).pop(0)
            candidates = itertools.chain(rest[max(0, start) :], reversed(rest[: max(0, start)]))
            if (
                rival := next((each for each in candidates if frozenset((team, each)) not in met), None)
            ) is None:
                moved_down.append(team)
            else:
                rest.remove(rival)
                pairs.append((team, rival))
    return pairs, moved_down


def _repaired(
    pairs: list[tuple[int, int]], left: list[int], points: Mapping[int, float], met: Met
) -> list[tuple[int, int]]:
    """Pair the teams that are left, undoing as few of the lowest pairs as it takes to avoid repeats."""
    import networkx  # it is slow to import, and most rounds do not need it

    lowest, undone = min(points.values()), 1
    levels = {team: round(1000 * (each - lowest)) for team, each in points.items()} | {BYE: 0}
    repeat_cost = len(levels) * max(levels.values()) ** 2 + 1  # more than all gaps in points together
    while True:
        kept, graph = pairs[:-undone], networkx.Graph()
        for one, other in itertools.combinations([*itertools.chain(*pairs[-undone:]), *left], 2):
            is_repeat = frozenset((one, other)) in met
            if not (is_repeat and BYE in (one, other)):
                graph.add_edge(
                    one, other, weight=(levels[one] - levels[other]) ** 2 + repeat_cost * is_repeat
                )
        found = sorted(networkx.min_weight_matching(graph))
        if not kept or met.isdisjoint(map(frozenset, found)):
            return kept + found
        undone *= 2
