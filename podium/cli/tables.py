"""A board in a terminal, from the API's JSON."""

import itertools
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table

from leaderboards.number_format import figure
from podium.cli.team.output import plain

GAP = 3
RANK_AND_TEAM = 34


def console_for(board: dict[str, Any]) -> Console:
    """One that is wide enough not to cut the figures short."""
    console = Console(markup=False, highlight=False, emoji=False)
    columns = max(len(table["columns"]) for table in board["tables"].values())
    console.width = console.width if console.is_terminal else max(console.width, 40 + 13 * columns)
    return console


def tables(
    board: dict[str, Any], keys: list[str], width: int, own_team: int | None = None
) -> Iterator[RenderableType]:
    """Each of these tables, or each group of its rows, with the columns that fit."""
    for shown in (board["tables"][key] for key in keys):
        widths = itertools.accumulate(_width(shown["rows"], each) + GAP for each in shown["columns"])
        columns = shown["columns"][: max(1, sum(each <= width - RANK_AND_TEAM for each in widths))]
        groups = itertools.groupby(shown["rows"], lambda row: row["division"])
        for group, rows in groups if shown["grouped"] else [("", shown["rows"])]:
            title = plain(f"{group or shown['title']} ({board['phase']})")
            table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
            table.add_column("Rank", justify="right", no_wrap=True)
            table.add_column("Team", max_width=40)
            for column in columns:
                table.add_column(
                    plain(column["label"]), justify="right", min_width=_width(shown["rows"], column)
                )
            for row in rows:
                is_own = row["team_id"] == own_team
                marks = " (house)" * row["house"] + " (baseline)" * bool(row["baseline"]) + " (you)" * is_own
                cells = [plain(figure(row.get(each["key"]), each["decimals"])) for each in columns]
                table.add_row(figure(row["rank"]), plain(row["team"]) + marks, *cells, style="bold" * is_own)
            yield table


def _width(rows: list[dict[str, Any]], column: dict[str, Any]) -> int:
    cells = (figure(row.get(column["key"]), column["decimals"]) for row in rows)
    return max(map(len, (*cells, *column["label"].split())), default=0)
