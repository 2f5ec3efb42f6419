"""A whole board with its ranks, as exports, previews and archives give it."""

import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from scoring.board import Board, Row, Table
from scoring.contract import Measures, Scoring


class Standings(NamedTuple):
    table: Table
    rows: list[tuple[int | None, Row]]  # each with its rank, if it has one


def standings_of(
    board: Board, scoring: Scoring, measures: Measures, unranked: Collection[int]
) -> list[Standings]:
    """The final comes first, if it has rows. The teams in `unranked` take no place."""
    final = scoring.final_table(measures)
    tables = [*([final] if final and board.ranked(final.key) else []), *scoring.tables(measures)]
    return [Standings(table, list(_ranked(board, table, unranked))) for table in tables]


def _ranked(board: Board, table: Table, unranked: Collection[int]) -> Iterator[tuple[int | None, Row]]:
    def group(row: Row) -> str:
        return row.division.key if table.is_grouped and row.division else ""

    for _, rows in itertools.groupby(sorted(board.ranked(table.key), key=group), group):
        ranks = itertools.count(1)
        for row in rows:
            is_ranked = row.team not in unranked and (row.is_qualified or not table.is_grouped)
            yield (next(ranks) if is_ranked else None), row
