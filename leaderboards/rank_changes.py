"""Tells the organizer which ranks changed when an upgrade recomputed a stored board."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from competitions import audit
from leaderboards import places
from leaderboards.models import Board
from scoring.contract import Scoring
from scoring.standings import with_ranks

CORE_CHANGES = {
    2: "House bots take no place. A cancelled entry does not count, and nor does a void entry in a final.",
}
"""What each version of Podium's own rules counts differently, whatever the scoring."""

CORE_VERSION = max(CORE_CHANGES)
MAX_CHANGES_IN_AUDIT_LOG = 20


def is_outdated(board: Board, scoring: type[Scoring] | Scoring) -> bool:
    return (board.core_version, board.scoring_version) != (CORE_VERSION, scoring.version)


@contextmanager
def reporting_changed_ranks(board: Board) -> Iterator[None]:
    """Wrap a board's recomputation, and note any ranks that an upgrade changed. The caller saves."""
    scoring = board.phase.plugins.scoring
    before = _ranks(board) if is_outdated(board, scoring) and board.sizes else None
    causes = [text for version, text in CORE_CHANGES.items() if version > board.core_version]
    if board.scoring_version != scoring.version:
        causes += scoring.changes_since(board.scoring_version)
    yield
    board.core_version, board.scoring_version = CORE_VERSION, scoring.version
    if before is not None and (rows := _differences(board, before, _ranks(board))):
        board.rank_changes = [*(board.rank_changes or ()), {"causes": causes, "rows": rows}]
        audit.note(board.phase.competition_id, "Podium", _summary(board, rows))


Ranks = dict[tuple[str, int], tuple[int | None, int, int]]
"""Maps a table's title and a row's key to the rank, the team and the submission."""


def _ranks(board: Board) -> Ranks:
    """Return the ranks of the stored rows, by the rules of the version that stored them."""
    competition, ranks = board.phase.competition, Ranks()
    plugins, unranked = board.phase.plugins, places.unranked_teams(competition)
    final = plugins.scoring.final_table(plugins.measures)
    tables = list(filter(None, [final, *plugins.scoring.tables(plugins.measures)]))
    if board.core_version == 1:
        unranked -= set(competition.teams.filter(is_house=True).values_list("pk", flat=True))
        tables = [replace(table, shares_ranks=False) for table in tables]
    for table in tables:
        stored = (row.as_value() for row in board.rows.filter(table=table.key))
        for rank, row in with_ranks(table, stored, unranked):
            ranks[table.title, row.key] = rank, row.team, row.submission
    return ranks


def _differences(board: Board, before: Ranks, after: Ranks) -> list[dict[str, Any]]:
    names, rows = {team.pk: str(team) for team in board.phase.competition.teams.all()}, []
    for key, (_, team, submission) in (before | after).items():
        old, new = (ranks[key][0] if key in ranks else None for ranks in (before, after))
        if old != new:
            row = {"table": key[0], "team": names[team], "submission": submission}
            rows.append(row | {"before": old, "after": new})
    return rows


def _summary(board: Board, rows: list[dict[str, Any]]) -> str:
    changes = [
        f"{row['table']}: {row['team']} from {row['before'] or 'no rank'} to {row['after'] or 'no rank'}."
        for row in rows[:MAX_CHANGES_IN_AUDIT_LOG]
    ]
    if remaining := len(rows) - len(changes):
        changes.append(f"And {remaining:,} more.")
    return f"An upgrade changed ranks in {board.phase}. {' '.join(changes)}"
