"""The stage in which teams with similar points meet, for a fixed number of rounds."""

import math
from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from formats.tournament.stages import pairing
from formats.tournament.stages.tables import TableSchedule, meetings_of, tie_breaks_field
from formats.tournament.stages.values import Games, Lineup, Match, Pair, Progress


class Swiss(TableSchedule):
    """A tournament stage in which each round pairs teams with similar points that have not met yet."""

    rounds: int | None = Field(
        default=None, ge=1, le=100, description="If it is empty: 3 for up to 8 teams, 4 for 16, and so on."
    )
    tie_breaks: tuple[str, ...] = tie_breaks_field("buchholz", "sonneborn_berger", "head_to_head")

    def slots(self, teams: int) -> int:
        return self._rounds(teams) * math.ceil(teams / 2)

    def play(self, lineup: Lineup, games: Games) -> Progress:
        matches: list[Match] = []
        shown, is_complete = 0, True
        for index, pairs in enumerate(lineup.pairings):
            name, first_slot = f"Round {index + 1}", index * math.ceil(len(lineup.entries) / 2)
            own = [
                Match(
                    slot=slot,
                    name=name,
                    round=name,
                    teams=pair,
                    series=self.series(name, pair, lineup, games),
                )
                for slot, pair in enumerate(pairs, first_slot)
            ]
            matches += own
            # Pairings give earlier results away, so a round is left out while those are not among `games`.
            if is_complete or any(match.series.games for match in own):
                shown = len(matches)
            is_complete &= all(match.series.is_decided for match in own)
        playing = [team for team in lineup.entries if team not in lineup.disqualified]
        standings = self.table.rank(playing, meetings_of(matches[:shown]))
        return Progress(matches[:shown], standings, is_complete and not self._has_more_rounds(lineup))

    def next_pairings(self, lineup: Lineup, progress: Progress) -> Sequence[Pair]:
        if progress.is_over or not all(match.series.is_decided for match in progress.matches):
            return ()
        points = {each.team: float(each.cells["points"] or 0) for each in progress.standings}
        ranked = sorted(points, key=lambda team: (-points[team], lineup.seeds[team]))
        earlier = [pair for pairs in lineup.pairings for pair in pairs]
        first_seats = Counter(first for first, second in earlier if second)
        return [
            (other, one) if other and first_seats[other] < first_seats[one] else (one, other)
            for one, other in pairing.pair(ranked, points, earlier)
        ]

    def _rounds(self, teams: int) -> int:
        """Return the number of rounds, which is at most that of a round robin."""
        return min(self.rounds or max(3, math.ceil(math.log2(teams))), teams - 1 + teams % 2)

    def _has_more_rounds(self, lineup: Lineup) -> bool:
        playing = lineup.entries.keys() - lineup.disqualified
        rested = {one for pairs in lineup.pairings for one, other in pairs if other is None}
        can_be_paired = len(playing) > 1 and (len(playing) % 2 == 0 or bool(playing - rested))
        return can_be_paired and len(lineup.pairings) < self._rounds(len(lineup.entries))
