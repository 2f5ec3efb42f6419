"""Official places: the table that gives them, the teams that get none, and the ranks of stored rows."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from competitions.models import Competition, Phase, Team
from competitions.phases import finals
from leaderboards.models import Row
from scoring.board import Table
from scoring.contract import STANDINGS
from scoring.standings import with_ranks


def official_table(phase: Phase) -> Table:
    """Return the final once it is published, and the standings until then."""
    plugins = phase.plugins
    final = plugins.scoring.final_table(plugins.measures) if phase.shows_final else None
    return final or next(each for each in plugins.scoring.tables(plugins.measures) if each.key == STANDINGS)


def official_place(phase: Phase, team: Team) -> dict[str, Any] | None:
    """Return the team's rank and cells in the official table, or None if it has no row there."""
    table = official_table(phase)
    rows = Row.objects.public(phase).filter(table=table.key)
    if (own := rows.filter(key=team.pk).select_related("team").first()) is None:
        return None
    return {
        "rank": ranks(table, [own], rows)[0],
        "table": table.key,
        "awaits_final": awaits_final(phase),
        "columns": list(map(asdict, table.columns)),
        "interval": list(table.interval or ()),
        "cells": own.cells,
    }


def awaits_final(phase: Phase) -> bool:
    """Return whether a final can still replace the standings."""
    return not (phase.shows_final or phase.has_open_seeds) and finals.is_planned(phase)


def unranked_teams(competition: Competition | int) -> set[int]:
    """Return the ids of house bots, baselines and guests, which are on the board only for comparison."""
    return set(
        Team.objects.filter(Team.UNRANKED, competition=competition).order_by().values_list("pk", flat=True)
    )


def ranks(table: Table, rows: list[Row], among: QuerySet[Row], are_first: bool = False) -> list[int | None]:
    """Return the ranks of consecutive rows of `among`. Unless `are_first`, earlier rows are counted too."""
    unranked = {row.team_id for row in rows if not row.team.is_ranked}
    by_key = {row.key: rank for rank, row in with_ranks(table, map(Row.as_value, rows), unranked)}
    if rows and not are_first:
        first = rows[0]
        rivals = among.exclude(team__in=unranked_teams(first.team.competition_id))
        if table.is_grouped:
            rivals = rivals.filter(division=first.division, is_qualified=True)
        better = rivals.filter(sort_key__lt=first.sort_key).count()
        equal = rivals.filter(sort_key=first.sort_key, key__lt=first.key).count()
        for row in rows:
            if (rank := by_key[row.key]) and (row.division == first.division or not table.is_grouped):
                shares_rank = table.shares_ranks and row.order == first.order
                by_key[row.key] = rank + better + (0 if shares_rank else equal)
    return [by_key[row.key] for row in rows]
