"""A whole board with its ranks, for exports, previews and archives."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from scoring.board import Board, Row, Table
from scoring.contract import Measures, Scoring

RankedRow = tuple[int | None, Row]  # the rank is None for a row without one


class Standings(NamedTuple):
    table: Table
    rows: list[RankedRow]


def standings_of(
    board: Board, scoring: Scoring, measures: Measures, unranked: Collection[int]
) -> list[Standings]:
    """Return each table with its ranks, the final first if it has rows. `unranked` teams get no rank."""
    final = scoring.final_table(measures)
    tables = [*([final] if final and board.ranked(final.key) else []), *scoring.tables(measures)]
    return [Standings(table, list(with_ranks(table, board.ranked(table.key), unranked))) for table in tables]


def with_ranks(table: Table, rows: Iterable[Row], unranked: Collection[int]) -> Iterator[RankedRow]:
    """Yield each row with its rank. The rows must come best first. Every displayed rank comes from here."""

    def group(row: Row) -> str:
        return row.division.key if table.is_grouped and row.division else ""

    for _, members in itertools.groupby(sorted(rows, key=group), group):
        count, rank, last_order = 0, 0, None
        for row in members:
            if row.team in unranked or (table.is_grouped and not row.is_qualified):
                yield None, row
                continue
            count += 1
            rank = rank if table.shares_ranks and row.order == last_order else count
            last_order = row.order
            yield rank, row
