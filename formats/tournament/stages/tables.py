"""Ranks teams by match points and tie-breaks, for round robins and Swiss stages."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.values import Match, Standing
from scoring.board import Cell, Column

TIE_BREAKS = {"head_to_head": "Head to head", "buchholz": "Buchholz", "sonneborn_berger": "Sonneborn-Berger"}
RECORD = (Column("won", "Won"), Column("drawn", "Drawn"), Column("lost", "Lost"))


class Meeting(NamedTuple):
    rival: int | None  # None for a bye or a walkover
    share: float  # 1 for a win, 0.5 for a draw


def meetings_of(matches: Iterable[Match]) -> dict[int, list[Meeting]]:
    found = defaultdict(list)
    for match in (each for each in matches if each.series.is_decided):
        for side, team in enumerate(match.teams):
            if team is not None:
                rival = match.teams[1 - side] if match.series.games else None
                share = 0.5 if match.series.winner is None else float(match.series.winner == side)
                found[team].append(Meeting(rival, share))
    return found


class PointsTable(NamedTuple):
    win: float
    draw: float
    tie_breaks: Sequence[str]

    def rank(self, teams: Sequence[int], meetings: dict[int, list[Meeting]]) -> list[Standing]:
        """Rank the teams, which come best seed first. The seed is the last tie-break."""
        points = {team: self._points(meetings.get(team, ())) for team in teams}
        cells = {team: _cells(team, meetings.get(team, []), points) for team in teams}
        ties = [list(teams)]
        for key in ("points", *self.tie_breaks):
            for tie in ties if key == "head_to_head" else ():
                self._fill_head_to_head(tie, meetings, cells)
            ties = [part for tie in ties for part in _split(tie, cells, key)]
        ranked = itertools.chain.from_iterable(ties)
        return [Standing(team, (place,), cells[team]) for place, team in enumerate(ranked, 1)]

    def _points(self, meetings: Iterable[Meeting]) -> float:
        return _tidy(
            sum(self.win if each.share == 1 else self.draw if each.share else 0 for each in meetings)
        )

    def _fill_head_to_head(
        self, tie: list[int], meetings: dict[int, list[Meeting]], cells: dict[int, dict[str, Cell]]
    ) -> None:
        """Count the points among the tied teams, but only if each has played all the others."""
        tied = set(tie)
        among = {team: [each for each in meetings.get(team, ()) if each.rival in tied] for team in tie}
        if len(tie) > 1 and all(len({each.rival for each in own}) == len(tie) - 1 for own in among.values()):
            for team, own in among.items():
                cells[team]["head_to_head"] = self._points(own)


def _cells(team: int, own: list[Meeting], points: dict[int, float]) -> dict[str, Cell]:
    # As in chess, a match that was not played counts as one against a team with one's own points.
    rivals = [points.get(each.rival or team, 0) for each in own]
    shares = [each.share for each in own]
    return {
        "points": points[team],
        "won": shares.count(1),
        "drawn": shares.count(0.5),
        "lost": shares.count(0),
        "head_to_head": None,
        "buchholz": _tidy(sum(rivals)),
        "sonneborn_berger": _tidy(sum(share * each for share, each in zip(shares, rivals, strict=True))),
    }


def _split(tie: list[int], cells: dict[int, dict[str, Cell]], key: str) -> Iterator[list[int]]:
    def value(team: int) -> float:
        return -float(cells[team][key] or 0)

    return (list(part) for _, part in itertools.groupby(sorted(tie, key=value), value))


def _tidy(number: float) -> float:
    """Round away the errors of sums, which would break ties, and show 3 in place of 3.0."""
    return int(rounded) if (rounded := round(number, 6)) % 1 == 0 else rounded


class TableSchedule(StageSchedule):
    """A stage in which a match may be drawn, and teams are ranked by points."""

    adjustable = StageSchedule.adjustable | {"win_points", "draw_points", "tie_breaks"}

    win_points: float = Field(default=1, gt=0, le=1000, description="For a match that is won, or a bye.")
    draw_points: float = Field(default=0.5, ge=0, le=1000, description="For a match that is drawn.")
    tie_breaks: tuple[str, ...]

    @field_validator("tie_breaks")
    @classmethod
    def _are_known(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(
            dict.fromkeys(each.strip().lower().replace("-", "_").replace(" ", "_") for each in given)
        )
        if unknown := [each for each in names if each not in TIE_BREAKS]:
            raise ValueError(f"{unknown[0]!r} is no tie-break. Choose from: {', '.join(TIE_BREAKS)}")
        return names

    @property
    def table(self) -> PointsTable:
        return PointsTable(self.win_points, self.draw_points, self.tie_breaks)

    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Points"),
            *RECORD,
            *(Column(each, TIE_BREAKS[each]) for each in self.tie_breaks),
        )

    def note(self) -> str:
        order = "".join(f"{TIE_BREAKS[each].replace('Head', 'head')}, then " for each in self.tie_breaks)
        points = f"A match that is won gives {self.win_points:g}, and a draw {self.draw_points:g}."
        return f"{points} Ties are broken by {order}the seed."


def tie_breaks_field(*default: str) -> Any:
    return Field(default=default, description=f"In order, any of: {', '.join(TIE_BREAKS)}.")
