"""Arranges a stage's matches for a page: as the columns of a bracket, or as cross tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from formats.tournament.visibility import ShownSeries, ShownSide, ShownStage, ShownStanding


class Column(NamedTuple):
    title: str
    matches: list[ShownSeries]
    merges: bool  # each two of its matches feed one match of the next column


class Cell(NamedTuple):
    match: ShownSeries
    own: ShownSide
    rival: ShownSide

    @property
    def outcome(self) -> str:
        if self.match.status != "decided":
            return self.match.status
        return "won" if self.own.is_winner else "lost" if self.rival.is_winner else "drawn"


class CrossTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[tuple[ShownStanding, list[Cell | None]]]


def brackets(stage: ShownStage) -> Iterator[tuple[str, list[Column]]]:
    for title, matches in _by_section(stage).items():
        rounds = defaultdict(list)
        for match in matches:
            rounds[match.round].append(match)
        sizes = [len(each) for each in rounds.values()]
        following = zip(rounds.items(), [*sizes[1:], 1], strict=True)
        yield title, [Column(name, own, len(own) > size) for (name, own), size in following]


def cross_tables(stage: ShownStage, by_round: bool) -> Iterator[CrossTable]:
    """Yield a table for each group. It has a column for each rival, or else for each round."""
    for title, matches in _by_section(stage).items():
        cells = {
            (own.team_id, match.round if by_round else rival.team_id): Cell(match, own, rival)
            for match in matches
            for own, rival in (match.sides, match.sides[::-1])
        }
        members = {team for team, _ in cells}
        teams = [each for each in stage.standings if each.team_id in members]
        columns: dict[str | int | None, str] = (
            {match.round: match.round for match in matches}
            if by_round
            else {each.team_id: str(place) for place, each in enumerate(teams, 1)}
        )
        rows = [(each, [cells.get((each.team_id, key)) for key in columns]) for each in teams]
        yield CrossTable(title, list(columns.values()), rows)


def _by_section(stage: ShownStage) -> dict[str, list[ShownSeries]]:
    sections = defaultdict(list)
    for match in stage.matches:
        sections[match.section].append(match)
    return sections
