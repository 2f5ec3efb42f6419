"""A board: tables of rows that a scoring writes. All other code only sorts and shows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from scoring.ledger import Division
from scoring.values import Metric

Cell = float | str | bool | None
"""A value in a row of a board."""


@dataclass(frozen=True)
class Column:
    """A column of a table. It shows the cell with the same key in each row.

    A page colours that cell by the cell `KEY/tone`, if there is one: "good", "partial", "bad" or "best".
    """

    key: str
    label: str
    decimals: int | None = None  # how many a page shows; by default all

    @classmethod
    def of(cls, metric: Metric, key: str = "") -> Self:
        return cls(key or metric.name, metric.label, metric.decimals)


@dataclass(frozen=True)
class Table:
    """A table of the board: its key, title and columns. Undeclared tables are private to the scoring."""

    key: str
    title: str
    columns: tuple[Column, ...]
    note: str = ""  # how to read it
    links_to: Literal["submission", "team"] = "submission"
    interval: tuple[str, str] | None = None  # two columns, drawn as a bar around the first column's value
    is_grouped: bool = False  # each division is a board of its own, in which only qualified rows have a rank
    shares_ranks: bool = False  # rows with the same order have the same rank; otherwise the lower key wins


@dataclass(frozen=True, kw_only=True)
class Row:
    """A row of a table. Every field must be plain data, because the row is stored as JSON."""

    table: str
    key: int  # unique in its table
    team: int
    submission: int  # the one that the row links to
    order: tuple[float, ...]  # the smallest ranks first
    cells: Mapping[str, Cell]
    memory: Mapping[str, Any] = field(default_factory=dict)  # the scoring's private state, as plain data
    division: Division | None = None  # the standings can be filtered by it
    is_qualified: bool = False  # it counts towards its division's size


class Board:
    """A board in memory. The server's subclass fetches a row only when the scoring asks for it."""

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
