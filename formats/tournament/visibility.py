"""A stage as the public sees it. Pages and the API show only this, whoever asks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from django.conf import settings
from django.core.cache import caches

from competitions.models import Competition, Phase
from formats.tournament.models import stage_of
from formats.tournament.services import results
from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.values import Lineup, Match, Progress
from leaderboards.models import Board
from scoring.board import Cell


@dataclass(frozen=True, kw_only=True)
class ShownSide:
    team: str = ""  # empty for a bye, or until the team is known
    team_id: int | None = None
    seed: int | None = None
    submission: int | None = None
    source: str = ""  # where the team will come from
    points: float | None = None
    is_winner: bool = False
    is_disqualified: bool = False


@dataclass(frozen=True)
class ShownGame:
    match: int  # its number among the competition's matches
    winner: str  # empty for a draw


@dataclass(frozen=True, kw_only=True)
class ShownSeries:
    id: int
    name: str
    section: str
    round: str
    status: str  # waiting (for its teams), playing, held or decided
    decided_by: str
    sides: list[ShownSide]
    games: list[ShownGame]

    @property
    def winner(self) -> ShownSide | None:
        return next((side for side in self.sides if side.is_winner), None)


@dataclass(frozen=True)
class ShownStanding:
    team: str
    team_id: int
    cells: Mapping[str, Cell]


@dataclass(frozen=True, kw_only=True)
class ShownStage:
    phase: str
    version: int  # of the phase's board
    status: str  # waiting (for its draw), playing or over
    winner: ShownStanding | None = None
    standings: list[ShownStanding] = field(default_factory=list)
    matches: list[ShownSeries] = field(default_factory=list)


def stage_phases(competition: Competition) -> list[Phase]:
    return [each for each in competition.phases.all() if isinstance(each.plugins.schedule, StageSchedule)]


def show(phase: Phase) -> ShownStage:
    """Return the stage, from a cache that lasts until the board changes."""
    version = Board.objects.filter(phase=phase).values_list("version", flat=True).first() or 0
    key, seconds = f"podium-stage-{phase.pk}-{version}", settings.PODIUM_BOARD_KEPT_SECONDS
    return cast(ShownStage, caches["boards"].get_or_set(key, lambda: _show(phase, version), seconds))


def _show(phase: Phase, version: int) -> ShownStage:
    if not ((stage := stage_of(phase)) and stage.drawn_at):
        return ShownStage(phase=phase.slug, version=version, status="waiting")
    progress, lineup = results.progress(stage, is_public=True), stage.lineup()
    names = dict(phase.competition.teams.values_list("pk", "name"))
    standings = [ShownStanding(names[team], team, cells) for team, _, cells in progress.standings]
    return ShownStage(
        phase=phase.slug,
        version=version,
        status="over" if progress.is_over else "playing",
        winner=standings[0] if _has_winner(progress) else None,
        standings=standings,
        matches=[_series(match, lineup, names, stage.holds_results) for match in progress.matches],
    )


def _has_winner(progress: Progress) -> bool:
    """Return whether one team has won. Each of several groups has a winner of its own."""
    groups = {each.cells.get("group") for each in progress.standings}
    return progress.is_over and len(groups) == 1


def _series(match: Match, lineup: Lineup, names: Mapping[int, str], is_held: bool) -> ShownSeries:
    series = match.series
    sides = [
        ShownSide(
            team=names[team],
            team_id=team,
            seed=lineup.seeds[team],
            submission=lineup.entries[team],
            points=points if series.games else None,
            is_winner=team == match.winner,
            is_disqualified=team in lineup.disqualified,
        )
        if team
        else ShownSide(source=source)
        for team, source, points in zip(match.teams, match.sources, series.points, strict=True)
    ]
    in_play = "held" if is_held else "playing"
    return ShownSeries(
        id=match.slot + 1,
        name=match.name,
        section=match.section,
        round=match.round,
        status="decided" if series.is_decided else in_play if series.due else "waiting",
        decided_by=series.decided_by if series.is_decided else "",
        sides=sides,
        games=[
            ShownGame(game.number, "" if game.points == 0.5 else sides[not game.points].team)
            for game in series.games
        ],
    )
