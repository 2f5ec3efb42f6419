"""The standings that organizers see, in which hidden results count."""

from typing import NamedTuple

from django.conf import settings
from django.core.cache import caches

from challenges.files.cache import digest_of
from competitions.models import Ledger, Phase, Team
from competitions.models.withdrawals import withdrawn_entries
from leaderboards import places, recomputing
from leaderboards.models import Tally
from leaderboards.refreshing import organizers_tally
from leaderboards.row_storage import stored_rows
from scoring.board import Row, Table
from scoring.contract import FINAL
from scoring.standings import with_ranks


class Top(NamedTuple):
    table: Table
    size: int
    rows: list[tuple[int | None, Team, Row]]


def tables(phase: Phase) -> list[Table]:
    """Return the board's tables. The final comes first, from when it has begun."""
    scoring, measures = phase.plugins.scoring, phase.plugins.measures
    final = scoring.final_table(measures) if phase.final_at or phase.final_started_at else None
    return list(filter(None, [final, *scoring.tables(measures)]))


def tops(phase: Phase, tally: Tally, limit: int) -> list[Top]:
    """Return the first rows of each table of the organizers' tally, without a final that has no rows."""
    unranked, found = places.unranked_teams(phase.competition), []
    for table in tables(phase):
        if table.key == FINAL and FINAL not in tally.sizes:
            size, ranked = final_preview(phase, limit)
        else:
            stored = tally.rows.filter(table=table.key)
            stored = stored.order_by("division", "sort_key", "key") if table.is_grouped else stored
            size = tally.sizes.get(table.key, 0)
            ranked = list(with_ranks(table, stored_rows(stored[:limit]), unranked))
        teams = Team.objects.only("name", "is_house", "is_baseline").in_bulk({row.team for _, row in ranked})
        if size or table.key != FINAL:
            found.append(Top(table, size, [(rank, teams[row.team], row) for rank, row in ranked]))
    return found


def exact_rows(phase: Phase, table: str) -> list[Row]:
    """Return all rows of a table. It is slow while the board is updating."""
    if table == FINAL:
        return [row for _, row in recomputing.final(phase)]
    if (tally := organizers_tally(phase)).is_exact:
        return stored_rows(tally.rows.filter(table=table))
    return recomputing.recompute(phase).ranked(table)


def final_preview(phase: Phase, limit: int) -> tuple[int, list[tuple[int | None, Row]]]:
    """A final is fitted to the whole ledger, and is stored only once it is published. So it is cached."""

    def computed() -> tuple[int, list[tuple[int | None, Row]]]:
        return len(ranked := recomputing.final(phase)), ranked[:limit]

    length = Ledger.objects.get(pk=phase.competition_id).length
    inputs = digest_of(
        length, limit, phase.plugins.scoring, recomputing.measures_of(phase), withdrawn_entries(phase)
    )
    key, seconds = f"podium-final-{phase.pk}-{inputs}", settings.PODIUM_BOARD_KEPT_SECONDS
    return caches["boards"].get_or_set(key, computed, seconds) or (0, [])
