"""Rendering a board in the terminal, from the API's JSON."""

import itertools
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table

from leaderboards.number_format import figure
from podium.cli.team.output import plain

Json = dict[str, Any]
GAP = 3
RANK_AND_TEAM_WIDTH = 34


def console_for(board: Json) -> Console:
    """Return a console that is wide enough for the board's numbers."""
    console = Console(markup=False, highlight=False, emoji=False)
    columns = max(len(table["columns"]) for table in board["tables"].values())
    console.width = console.width if console.is_terminal else max(console.width, 40 + 13 * columns)
    return console


def tables(board: Json, keys: list[str], width: int, own_team: int | None = None) -> Iterator[RenderableType]:
    """Yield a table for each key, or for each group of its rows, with the columns that fit in `width`."""
    for shown in (board["tables"][key] for key in keys):
        widths = itertools.accumulate(_width(shown["rows"], each) + GAP for each in shown["columns"])
        columns = shown["columns"][: max(1, sum(each <= width - RANK_AND_TEAM_WIDTH for each in widths))]
        groups = itertools.groupby(shown["rows"], lambda row: row["division"])
        for group, rows in groups if shown["grouped"] else [("", shown["rows"])]:
            title = plain(f"{group or shown['title']} ({board['phase']})")
            table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
            table.add_column("Rank", justify="right", no_wrap=True)
            table.add_column("Team", max_width=40)
            for column in columns:
                min_width = _width(shown["rows"], column)
                table.add_column(plain(column["label"]), justify="right", min_width=min_width)
            for row in rows:
                is_own = row["team_id"] == own_team
                marks = "".join(f" ({each})" for each in ("house", "baseline", "guest") if row.get(each))
                marks += " (you)" * is_own
                cells = [plain(figure(row.get(each["key"]), each["decimals"])) for each in columns]
                table.add_row(figure(row["rank"]), plain(row["team"]) + marks, *cells, style="bold" * is_own)
            yield table


def _width(rows: list[Json], column: Json) -> int:
    cells = (figure(row.get(column["key"]), column["decimals"]) for row in rows)
    return max(map(len, (*cells, *column["label"].split())), default=0)
