"""A board: tables of rows that a scoring method writes and everyone else only sorts and shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Cell = float | str | bool | None


@dataclass(frozen=True)
class Column:
    key: str
    label: str


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: tuple[Column, ...]


@dataclass(frozen=True, kw_only=True)
class Row:
    table: str
    key: int  # unique in its table
    team: int
    submission: int  # the one that the row links to
    order: tuple[float, ...]  # the smallest ranks first
    cells: Mapping[str, Cell]
    memory: Mapping[str, Any] = field(default_factory=dict)  # the method's own notes, as plain data


class Board:
    """A board in memory. The server's subclass fetches a row only when a method asks for it."""

    def __init__(self) -> None:
        self.summary: dict[str, Cell] = {}
        self.rows: dict[tuple[str, int], Row] = {}

    def get(self, table: str, key: int) -> Row | None:
        return self.rows.get((table, key))

    def put(self, row: Row) -> None:
        self.rows[row.table, row.key] = row

    def ranked(self, table: str) -> list[Row]:
        rows = (row for row in self.rows.values() if row.table == table)
        return sorted(rows, key=lambda row: (row.order, row.key))
