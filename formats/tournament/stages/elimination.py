"""The knockout stages."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from pydantic import Field

from formats.tournament.stages import brackets
from formats.tournament.stages.brackets import Node, Source
from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.values import Games, Lineup, Match, Progress, Series, Standing
from scoring.board import Cell, Column


class Unknown(Enum):
    TEAM = "unknown"  # it comes from a match that is not decided


Side = int | Unknown | None  # None if no team will come


class Elimination(StageSchedule):
    """A stage in which every match has a winner. The best seeds get any byes."""

    is_bracket = True

    extra_pairs: int = Field(
        default=2,
        ge=0,
        le=50,
        description="If a match is level, up to this many more pairs of games are played.",
    )

    @abstractmethod
    def nodes(self, teams: int) -> list[Node]: ...

    def slots(self, teams: int) -> int:
        return len(self.nodes(teams))

    @property
    def max_games(self) -> int:
        return self.games + 2 * self.extra_pairs

    def games_needed(self, series: Series) -> int:
        if len(series.games) < self.games:
            return super().games_needed(series)
        won, lost = series.points
        return 2 if won == lost and len(series.games) < self.max_games else 0

    def play(self, lineup: Lineup, games: Games) -> Progress:
        nodes, matches = self.nodes(len(lineup.entries)), list[Match]()
        sides: dict[Source, Side] = {Source("seed", seed): team for seed, team in enumerate(lineup.entries)}
        for slot, node in enumerate(nodes):
            if self.is_left_out(node, matches):
                break
            pair = [sides.get(source) for source in node.sources]
            matches.append(match := self._match(slot, nodes, pair, lineup, games))
            winner, loser = _advancing(match, pair)
            sides |= {Source("winner", slot): winner, Source("loser", slot): loser}
        is_over = all(match.series.is_decided for match in matches)
        standings = sorted(_standings(nodes, matches, lineup), key=lambda each: each.order)
        return Progress(matches, standings, is_over)

    def is_left_out(self, node: Node, earlier: Sequence[Match]) -> bool:
        return False

    def _match(self, slot: int, nodes: list[Node], pair: list[Side], lineup: Lineup, games: Games) -> Match:
        node = nodes[slot]
        first, second = (None if isinstance(side, Unknown) else side for side in pair)
        series = Series() if Unknown.TEAM in pair else self.series(node.name, (first, second), lineup, games)
        if first and second and series.games and series.is_decided and series.winner is None:
            margin = round(sum(game.margin for game in series.games), 9)
            series.decided_by = "score" if margin else "seed"
            series.winner = int(margin < 0 if margin else lineup.seeds[first] > lineup.seeds[second])
        one, other = (
            f"{source.kind.capitalize()} of {nodes[source.number].name}" if side is Unknown.TEAM else ""
            for source, side in zip(node.sources, pair, strict=True)
        )
        return Match(
            slot=slot,
            name=node.name,
            section=node.section,
            round=node.round,
            teams=(first, second),
            sources=(one, other),
            series=series,
        )

    def seeded(self, teams: list[int], groups: Mapping[int, tuple[str, int]]) -> list[int]:
        """Swap teams that had the same place in their groups, to keep a group apart in the first round."""
        seeds, size = list(teams), brackets.size_for(len(teams))

        def clashes(index: int) -> bool:
            pair = [
                groups.get(seeds[each], (None,))[0] for each in (index, size - 1 - index) if each < len(seeds)
            ]
            return len(pair) == 2 and pair[0] is not None and pair[0] == pair[1]

        for low in filter(clashes, range(size // 2, len(seeds))):
            peers = [
                each
                for each in range(size // 2, len(seeds))
                if groups.get(seeds[each], ("", 0))[1] == groups[seeds[low]][1]
            ]
            for other in sorted(peers, key=lambda each: abs(each - low)):
                seeds[low], seeds[other] = seeds[other], seeds[low]
                if not (clashes(low) or clashes(other)):
                    break
                seeds[low], seeds[other] = seeds[other], seeds[low]
        return seeds

    def columns(self) -> tuple[Column, ...]:
        return (
            Column("won", "Matches won"),
            Column("result", "Result"),
            Column("lost", "Lost"),
            Column("seed", "Seed"),
        )

    def note(self) -> str:
        extra = f"up to {2 * self.extra_pairs} more games, played in pairs, then by " * bool(self.extra_pairs)
        return f"A level match is decided by {extra}the total score of its games, then by the seed."


class SingleElimination(Elimination):
    """A tournament stage in which a team is out when it loses a match."""

    third_place: bool = Field(
        default=False, description="The losers of the semi-finals play for third place."
    )

    def nodes(self, teams: int) -> list[Node]:
        return brackets.single(brackets.size_for(teams), self.third_place)


class DoubleElimination(Elimination):
    """A tournament stage in which a team is out when it loses its second match."""

    def nodes(self, teams: int) -> list[Node]:
        return brackets.double(brackets.size_for(teams))

    def is_left_out(self, node: Node, earlier: Sequence[Match]) -> bool:
        """The second grand final is played only if the unbeaten team has lost the first."""
        return node.winner_place == 1 and not (earlier[-1].series.winner == 1 and earlier[-1].series.games)


def _advancing(match: Match, pair: list[Side]) -> tuple[Side, Side]:
    """Return the match's winner and loser. A bye or a walkover has no loser that plays on."""
    if not match.series.is_decided:
        return Unknown.TEAM, None if None in pair else Unknown.TEAM
    return match.winner, pair[match.series.winner == 0] if match.series.games else None


def _standings(nodes: list[Node], matches: list[Match], lineup: Lineup) -> Iterator[Standing]:
    """Rank each team by its last match. Teams that went out in the same round share a rank."""
    last = {team: match for match in matches for team in match.teams if team is not None}
    played = [match for match in matches if match.series.is_decided and match.series.games]
    won = Counter(match.winner for match in played)
    lost = Counter(team for match in played for team in match.teams if team != match.winner)
    for team in (each for each in lineup.entries if each not in lineup.disqualified):
        match, node = last[team], nodes[last[team].slot]
        if not match.series.is_decided:
            place, result = node.loser_place - 0.5, f"Plays: {match.round}"
        elif match.winner == team:
            place = node.winner_place or 1
            result = "Winner" if place == 1 else "Third"
        else:
            place = node.loser_place
            result = "Second" if place == 2 else "Fourth" if node.winner_place == 3 else f"Out: {match.round}"
        cells: dict[str, Cell] = {
            "won": won[team],
            "result": result,
            "lost": lost[team],
            "seed": lineup.seeds[team],
        }
        yield Standing(team, (place,), cells)
