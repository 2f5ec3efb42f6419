"""Who finished where in a match, and what that adds up to between two teams."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scoring.ledger import Performance, Result
from scoring.values import Metric, Metrics


class Finisher(NamedTuple):
    place: int  # from 1, among all the seats
    seat: Performance


def finishing_order(seats: Sequence[Metrics], metrics: Sequence[Metric]) -> list[int]:
    """The seats' indexes, best first: by each metric in turn, and then the lower seat."""
    demerits = [[-metric.merit(seat[metric.name]) for metric in metrics] for seat in seats]
    return sorted(range(len(seats)), key=demerits.__getitem__)


def finishers(result: Result, metrics: Sequence[Metric]) -> list[Finisher]:
    """Each team once, best first. One that filled several seats stands by the last of them."""
    last_seats = {seat.team: index for index, seat in enumerate(result.seats)}
    order = finishing_order([seat.metrics for seat in result.seats], metrics)
    return [
        Finisher(place, result.seats[index])
        for place, index in enumerate(order, 1)
        if last_seats[result.seats[index].team] == index
    ]


def head_to_head(team: int, matches: Iterable[Sequence[Finisher]]) -> dict[int, Counter[str]]:
    """For each rival, how often the team finished "ahead" of it and "behind" it."""
    records: dict[int, Counter[str]] = defaultdict(Counter)
    for match in matches:
        teams = [finisher.seat.team for finisher in match]
        if team in teams:
            own = teams.index(team)
            for index, rival in enumerate(teams):
                if index != own:
                    records[rival]["ahead" if own < index else "behind"] += 1
    return dict(records)
