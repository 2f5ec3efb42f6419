"""The base class of the stages' schedules."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from pydantic import Field

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import PlannedRun, Schedule, Situation
from formats.tournament.stages.values import GameKey, Games, Lineup, Pair, Progress, Series
from scoring.board import Column
from scoring.plugin import SettingsError


class StageSchedule(Schedule):
    """A schedule that locks the teams' entries when its phase starts, and plays them against each other."""

    extension = ("tournament", "ladder")  # the ladder has the pages of single games
    scoring_needed = "tournament"
    uses_fresh_seeds = True
    plays_earlier_entries = True

    is_bracket: ClassVar[bool] = False
    """Whether pages draw it as a tree, and not as a cross table."""

    adjustable: ClassVar[frozenset[str]] = frozenset({"hold_results", "seeding"})
    """The settings that may change after the draw."""

    games: int = Field(
        default=2,
        ge=1,
        le=99,
        description="The games in a match. Each pair of games has one seed, with the seats swapped. "
        "A match stops once it is decided.",
    )
    seeding: Literal["ranks", "random"] = Field(
        default="ranks", description="How teams are seeded: by their ranks in an earlier phase, or at random."
    )
    hold_results: bool = Field(default=False, description="Hide each match until an organizer reveals it.")

    @abstractmethod
    def play(self, lineup: Lineup, games: Games) -> Progress:
        """Return the state of the stage after these games. Games that it does not need are ignored."""

    @abstractmethod
    def slots(self, teams: int) -> int:
        """Return how many matches the stage could have."""

    @abstractmethod
    def columns(self) -> tuple[Column, ...]:
        """Return the columns of the standings."""

    @abstractmethod
    def note(self) -> str:
        """Return the sentences that say how matches are decided and teams are ranked."""

    def next_pairings(self, lineup: Lineup, progress: Progress) -> Sequence[Pair]:
        """Return the pairs of a round that is due and must be stored, as in a Swiss stage."""
        return ()

    def seeded(self, teams: list[int], groups: Mapping[int, tuple[str, int]]) -> list[int]:
        """Return the seeds, given the teams by rank, and each one's group and place in an earlier stage."""
        return teams

    @property
    def max_games(self) -> int:
        return self.games

    def series(self, name: str, teams: Sequence[int | None], lineup: Lineup, games: Games) -> Series:
        """Return the state of a match. Games count in order, so it does not matter which one ended first."""
        first, second = teams
        if first is None or second is None or lineup.disqualified.intersection(teams):
            present = (
                side
                for side, team in enumerate(teams)
                if team in lineup.entries and team not in lineup.disqualified
            )
            cause: Literal["bye", "walkover"] = "bye" if None in teams else "walkover"
            return Series(is_decided=True, winner=next(present, None), decided_by=cause)
        seats, series = (lineup.entries[first], lineup.entries[second]), Series()
        while count := self.games_needed(series):
            indexes = range(len(series.games), len(series.games) + count)
            keys = [GameKey(f"{name}, game {each + 1}", seats[:: -1 if each % 2 else 1]) for each in indexes]
            for index, key in zip(indexes, keys, strict=True):
                if (game := games.get(key)) is None:
                    series.due.append((index, key))
                elif not series.due:
                    series.games.append(
                        game._replace(points=1 - game.points, margin=-game.margin) if index % 2 else game
                    )
            if series.due:
                return series
        series.is_decided, (won, lost) = True, series.points
        series.winner = None if won == lost else int(won < lost)
        return series

    def games_needed(self, series: Series) -> int:
        """Return how many more games are certain to be played."""
        won, lost = series.points
        left, lead = self.games - len(series.games), int(abs(won - lost))
        return 0 if lead > left else min(left, (left - lead) // 2 + 1)

    def check(self, problems: Mapping[str, Challenge]) -> None:
        super().check(problems)
        if len(problems) != 1:
            raise SettingsError(f"A tournament is played on one problem, not {len(problems)}.")
        for problem, challenge in problems.items():
            if challenge.seats != 2:
                raise SettingsError(
                    f"A tournament needs a game with 2 seats, and {problem} has {challenge.seats}."
                )

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            yield from situation.trials(candidate)
