"""Places the seats of a match, and counts head-to-head results between teams."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scoring.ledger import Performance, Result
from scoring.values import Metric, Metrics


class Finisher(NamedTuple):
    place: int  # from 1, among all the seats
    shared_by: int  # how many seats have this place
    seat: Performance


class Placing(NamedTuple):
    """How a challenge places its seats: by each metric in turn."""

    metrics: Sequence[Metric]
    lower_seat_wins_ties: bool = False

    def places(self, seats: Sequence[Metrics]) -> list[int]:
        """Return each seat's place. Equal seats share a place, as in 1, 1, 3."""
        columns = [[-each.merit(seat[each.name]) for seat in seats] for each in self.metrics]
        keys = list(
            zip(*columns, [index * self.lower_seat_wins_ties for index in range(len(seats))], strict=True)
        )
        ordered = sorted(keys)
        return [bisect_left(ordered, key) + 1 for key in keys]

    def finishers(self, result: Result) -> list[Finisher]:
        """Return each team once, best first. A team that filled several seats is placed by its last seat."""
        places = self.places([seat.metrics for seat in result.seats])
        by_team = {
            seat.team: Finisher(place, places.count(place), seat)
            for place, seat in zip(places, result.seats, strict=True)
        }
        return sorted(by_team.values(), key=lambda finisher: finisher.place)


def head_to_head(team: int, matches: Iterable[Sequence[Finisher]]) -> dict[int, Counter[str]]:
    """Count, for each rival, the matches in which the team was "ahead", "behind" or "drawn"."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for match in matches:
        places = {finisher.seat.team: finisher.place for finisher in match}
        if own := places.pop(team, None):
            for rival, place in places.items():
                counts[rival]["drawn" if own == place else "ahead" if own < place else "behind"] += 1
    return dict(counts)
