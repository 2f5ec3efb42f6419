"""The scoring that ranks a tournament's stages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.tables import RECORD, Meeting, PointsTable
from formats.tournament.stages.values import Game, GameKey, Lineup, Standing, first_of_each, game_of
from scoring.board import Board, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import Result
from scoring.plugin import SettingsError

GAMES = "games"  # a private table with a row for each game
LINEUP = "tournament"  # the key of a stage's lineup in `Measures.format_data`
LEAGUE = PointsTable(win=1, draw=0.5, tie_breaks=("head_to_head",))


class Tournament(Scoring):
    """Ranks a tournament stage by its rules. With another schedule, it counts wins and draws."""

    def tables(self, measures: Measures) -> Sequence[Table]:
        measures.of_only_problem()
        if measures.seats != 2:
            raise SettingsError(f"A tournament needs a game with 2 seats, not {measures.seats}.")
        if isinstance(stage := measures.schedule, StageSchedule):
            columns, note = stage.columns(), stage.note()
        else:
            columns = Column("points", "Points"), *RECORD, Column("head_to_head", "Head to head")
            note = (
                "A win gives 1, and a draw 0.5. Ties are broken head to head, then by who registered first."
            )
        return [Table(STANDINGS, "Standings", columns, note, links_to="team", shares_ranks=True)]

    def commutes(self, board: Board, result: Result) -> bool:
        return True

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        if found := game_of(result, measures.placing(result.problem)):
            (key, game), teams = found, [seat.team for seat in result.seats]
            memory = {"stage": key.stage, "seats": list(key.seats), "teams": teams, "game": list(game)}
            board.put(
                Row(
                    table=GAMES,
                    key=result.number,
                    team=teams[0],
                    submission=key.seats[0],
                    order=(game.number,),
                    cells={},
                    memory=memory,
                )
            )

    def finish(self, board: Board, measures: Measures) -> None:
        played = [row.memory for row in board.ranked(GAMES)]
        if not isinstance(stage := measures.schedule, StageSchedule):
            _put(board, *_league(played))
        elif LINEUP in measures.format_data:
            lineup = Lineup.from_json(measures.format_data[LINEUP])
            games = ((GameKey(each["stage"], tuple(each["seats"])), Game(*each["game"])) for each in played)
            _put(board, stage.play(lineup, first_of_each(games)).standings, lineup.entries)


def _league(played: Iterable[Mapping[str, Any]]) -> tuple[Sequence[Standing], Mapping[int, int]]:
    meetings, entries = defaultdict(list), dict[int, int]()
    for each in played:
        (first, second), points = each["teams"], Game(*each["game"]).points
        meetings[first].append(Meeting(second, points))
        meetings[second].append(Meeting(first, 1 - points))
        entries.update(zip(each["teams"], each["seats"], strict=True))
    return LEAGUE.rank(sorted(entries), meetings), entries


def _put(board: Board, standings: Iterable[Standing], entries: Mapping[int, int]) -> None:
    """Store the rows that have changed."""
    stored = {row.key: row for row in board.ranked(STANDINGS)}
    for team, order, cells in standings:
        row = Row(table=STANDINGS, key=team, team=team, submission=entries[team], order=order, cells=cells)
        if row != stored.get(team):
            board.put(row)
