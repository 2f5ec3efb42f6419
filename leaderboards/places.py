"""Official places: which table gives them, who takes none, and the ranks of stored rows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet

from competitions import extensions
from competitions.models import Competition, Phase, Team
from leaderboards.models import Row
from scoring.board import Table
from scoring.contract import STANDINGS
from scoring.standings import with_ranks


def official_table(phase: Phase) -> Table:
    """The final once it is published, and the standings until then."""
    chosen = phase.competition.plugins
    final = chosen.scoring.final_table(chosen.measures) if phase.shows_final else None
    return final or next(each for each in chosen.scoring.tables(chosen.measures) if each.key == STANDINGS)


def official_place(phase: Phase, team: Team) -> dict[str, Any] | None:
    """The team's rank and figures in the official table. None if it has no row there."""
    table = official_table(phase)
    rows = Row.objects.filter(board_id=phase.pk, table=table.key)
    if (own := rows.filter(key=team.pk).select_related("team").first()) is None:
        return None
    return {
        "rank": ranks(table, [own], rows)[0],
        "table": table.key,
        "awaits_final": awaits_final(phase),
        "columns": list(map(asdict, table.columns)),
        "cells": own.cells,
    }


def awaits_final(phase: Phase) -> bool:
    """Whether a final can still take the place of the standings."""
    chosen = phase.competition.plugins
    if phase.shows_final or phase.has_open_seeds or not chosen.scoring.final_table(chosen.measures):
        return False
    measures = chosen.measures
    for extension in extensions.of(phase.competition):
        measures = extension.measures(phase, measures)
    return measures.cases is None or measures.cases.final > 0


def takes_a_place(team: Team) -> bool:
    """House bots and the organizer's baselines are on the board only for comparison."""
    return not (team.is_house or team.is_baseline)


def unranked_teams(competition: Competition) -> set[int]:
    return set(competition.teams.filter(Q(is_house=True) | Q(is_baseline=True)).values_list("pk", flat=True))


def ranks(
    table: Table, rows: Sequence[Row], among: QuerySet[Row], *, are_first: bool = False
) -> list[int | None]:
    """The ranks of consecutive rows of `among`. Unless they are its first, those before them are counted."""
    unranked = {row.team_id for row in rows if not takes_a_place(row.team)}
    by_key = {row.key: rank for rank, row in with_ranks(table, map(Row.as_value, rows), unranked)}
    if rows and not are_first:
        first = rows[0]
        rivals = among.filter(team__is_house=False, team__is_baseline=False)
        if table.is_grouped:
            rivals = rivals.filter(division=first.division, is_qualified=True)
        better = rivals.filter(sort_key__lt=first.sort_key).count()
        equal = rivals.filter(sort_key=first.sort_key, key__lt=first.key).count()
        for row in rows:
            if (rank := by_key[row.key]) and (row.division == first.division or not table.is_grouped):
                shares_rank = table.shares_ranks and row.order == first.order
                by_key[row.key] = rank + better + (0 if shares_rank else equal)
    return [by_key[row.key] for row in rows]
