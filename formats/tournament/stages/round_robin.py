"""The stage in which every team plays every other team of its group."""

import math
import string
from collections.abc import Iterator, Sequence

from pydantic import Field

from formats.tournament.stages.tables import TableSchedule, meetings_of, tie_breaks_field
from formats.tournament.stages.values import Games, Lineup, Match, Progress, Standing
from scoring.board import Column

LETTERS = [*string.ascii_uppercase, *(a + b for a in string.ascii_uppercase for b in string.ascii_uppercase)]


class RoundRobin(TableSchedule):
    """A tournament stage in which each team plays a match against every other team of its group."""

    groups: int = Field(
        default=1, ge=1, le=len(LETTERS), description="There are fewer if a group would have only one team."
    )
    tie_breaks: tuple[str, ...] = tie_breaks_field("head_to_head", "sonneborn_berger")

    def slots(self, teams: int) -> int:
        return sum(math.comb(len(each), 2) for each in self._groups(range(teams)).values())

    def play(self, lineup: Lineup, games: Games) -> Progress:
        groups = self._groups(list(lineup.entries))
        fixtures = [
            (number, group, pair) for group, teams in groups.items() for number, pair in _fixtures(teams)
        ]
        matches = []
        for slot, (number, group, pair) in enumerate(sorted(fixtures, key=lambda each: each[0])):
            section, title = f"Group {group}" * (len(groups) > 1), f"Round {number}"
            name = f"{section}, {title.lower()}" if section else title
            series = self.series(name, pair, lineup, games)
            matches.append(
                Match(slot=slot, name=name, section=section, round=title, teams=pair, series=series)
            )
        meetings, standings = meetings_of(matches), []
        for group, teams in groups.items():
            playing = [team for team in teams if team not in lineup.disqualified]
            for place, (team, _, cells) in enumerate(self.table.rank(playing, meetings), 1):
                per_match = round(float(cells["points"] or 0) / (len(teams) - 1), 9)
                order = (place, -per_match, lineup.seeds[team])
                standings.append(Standing(team, order, cells | {"group": group, "place": place}))
        standings.sort(key=lambda each: each.order)
        return Progress(matches, standings, all(match.series.is_decided for match in matches))

    def columns(self) -> tuple[Column, ...]:
        points, *others = super().columns()
        return (
            points,
            *[Column("group", "Group"), Column("place", "Place in it")] * (self.groups > 1),
            *others,
        )

    def note(self) -> str:
        across = " The winners of the groups rank first, by points per match, then the runners-up, and so on."
        return super().note() + across * (self.groups > 1)

    def _groups(self, teams: Sequence[int]) -> dict[str, list[int]]:
        """Deal the seeds out back and forth, as in A B C C B A, so that the groups are equally strong."""
        count = max(1, min(self.groups, len(teams) // 2))
        groups: dict[str, list[int]] = {letter: [] for letter in LETTERS[:count]}
        for index, team in enumerate(teams):
            lap, step = divmod(index, count)
            groups[LETTERS[count - 1 - step if lap % 2 else step]].append(team)
        return groups


def _fixtures(teams: list[int]) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yield each pair with its round, by the circle method. Each team has the first seat half of the time."""
    circle = teams[len(teams) % 2 == 0 :]  # an even field's best seed plays the team that would rest
    for turn in range(size := len(circle)):
        middle = size - 1 - turn
        if len(teams) > size:
            yield turn + 1, (circle[middle], teams[0]) if turn % 2 else (teams[0], circle[middle])
        for step in range(1, size // 2 + 1):
            one, other = circle[(middle + step) % size], circle[middle - step]
            yield turn + 1, (one, other) if step % 2 else (other, one)
