"""Tells the organizer which ranks changed when an upgrade recomputed a stored board."""

from dataclasses import replace
from typing import Any

from competitions import audit
from leaderboards import places
from leaderboards.models import Board, Tally
from leaderboards.row_storage import stored_rows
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


Ranks = dict[tuple[str, int], tuple[int | None, int, int]]
"""Maps a table's title and a row's key to the rank, the team and the submission."""


def before_upgrade(tally: Tally) -> Ranks | None:
    """Return the stored ranks if another version computed them. Pass them to `after_upgrade`."""
    return _ranks(tally) if is_outdated(tally.board, tally.board.phase.plugins.scoring) else None


def after_upgrade(tally: Tally, before: Ranks) -> None:
    """Save the versions that have recomputed the board, and note any ranks that changed."""
    board, scoring = tally.board, tally.board.phase.plugins.scoring
    causes = [text for version, text in CORE_CHANGES.items() if version > board.core_version]
    if board.scoring_version != scoring.version:
        causes += scoring.changes_since(board.scoring_version)
    board.core_version, board.scoring_version = CORE_VERSION, scoring.version
    if before and (rows := _differences(board, before, _ranks(tally))):
        board.rank_changes = [*(board.rank_changes or ()), {"causes": causes, "rows": rows}]
        audit.note(board.phase.competition_id, "Podium", _summary(board, rows))
    board.save()


def _ranks(tally: Tally) -> Ranks:
    """Return the ranks of the stored rows, by the rules of the version that stored them."""
    board, competition, ranks = tally.board, tally.board.phase.competition, Ranks()
    plugins, unranked = board.phase.plugins, places.unranked_teams(competition)
    final = plugins.scoring.final_table(plugins.measures)
    tables = list(filter(None, [final, *plugins.scoring.tables(plugins.measures)]))
    if board.core_version == 1:
        unranked -= set(competition.teams.filter(is_house=True).values_list("pk", flat=True))
        tables = [replace(table, shares_ranks=False) for table in tables]
    for table in tables:
        for rank, row in with_ranks(table, stored_rows(tally.rows.filter(table=table.key)), unranked):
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
