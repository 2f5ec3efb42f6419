"""A board as the public sees it. The page, the API and the socket all show this one document."""

import itertools
from dataclasses import asdict
from typing import Any

from django.db.models import Count, F, Min, Q, QuerySet

from competitions import disclosure, extensions
from competitions.models import Phase, Result, Submission
from leaderboards import places, recomputing
from leaderboards.models import Board, Row
from scoring.board import Table
from scoring.contract import RECORDS, STANDINGS
from scoring.plugin import SettingsError

PAGE_ROWS = 50
LATEST = 6
LATEST_RECORDS = 100


def snapshot(phase: Phase, page: int = 1, division: str = "") -> dict[str, Any]:
    """A page of each table. A change made while it is read has a higher number, and so is sent again."""
    competition, chosen = phase.competition, phase.competition.plugins
    board = _board(phase)
    published = disclosure.submissions(disclosure.VISITOR, competition).filter(phase=phase)
    latest = published.exclude(status__in=Submission.UNFINISHED)[:LATEST]
    policy_version = competition.policy_versions.only("announcement", "competition").last()
    final = chosen.scoring.final_table(chosen.measures) if phase.shows_final else None
    awaited = recomputing.awaited(phase)
    tables = filter(None, [final, *chosen.scoring.tables(chosen.measures)])
    return {
        "number": board.version,
        "competition": competition.slug,
        "phase": phase.slug,
        "page": page,
        "division": division,
        "divisions": _divisions(board, chosen.scoring.least_for_a_title()),
        "takes_uploads": chosen.kind.takes_uploads,
        "stale": board.is_stale,
        "paused": phase.paused_at is not None,
        "blind": phase.is_blind and not phase.is_revealed,
        "frozen_at": None if phase.is_blind or not phase.hidden_from else phase.hidden_from.isoformat(),
        "evaluating": awaited.evaluating,
        "headlines": [
            {**asdict(column), "value": board.summary.get(column.key)}
            for column in chosen.scoring.headlines(chosen.measures)
        ],
        "tables": {table.key: _table(board, table, page, division, awaited.oldest) for table in tables},
        "official": places.official_table(phase).key,
        "awaits_final": places.awaits_final(phase),
        "records": _records(board, phase),
        "under_way": _under_way(published) if chosen.measures.cases else [],
        "announcement": policy_version.announcement if policy_version else "",
        "latest": [
            {
                "submission": shown.number,
                "team": shown.team,
                "team_id": shown.team_id,
                "score": shown.rounded_score,
                "points": shown.points,
                "claim_status": shown.claim_status,
            }
            for shown in disclosure.mentions(list(latest))
        ],
        **{key: value for each in extensions.installed() for key, value in each.board_data(phase).items()},
    }


def leaders(phase: Phase) -> dict[str, Any] | None:
    """The table that says who is winning, cut to three places, or to none if its rows are not all rivals."""
    try:
        table = places.official_table(phase)
    except SettingsError:  # one broken plugin must not take the list of competitions down
        return None
    oldest = recomputing.awaited(phase).oldest
    shown = _table(_board(phase), table, page=1, division="", oldest=oldest)
    return shown | {
        "rows": [row for row in shown["rows"] if row["rank"] and not table.is_grouped][:3],
        "provisional": bool(
            places.awaits_final(phase) or phase.hidden_from or (oldest and not phase.shows_final)
        ),
    }


def _board(phase: Phase) -> Board:
    board = Board.objects.filter(phase=phase).first() or Board()
    board.phase = phase
    return board


def _records(board: Board, phase: Phase) -> dict[str, Any] | None:
    chosen = phase.competition.plugins
    if (column := chosen.scoring.record(chosen.measures)) is None:
        return None
    rows = list(board.rows.filter(table=RECORDS).select_related("team").reverse()[:LATEST_RECORDS])[::-1]
    results = Result.objects.filter(competition=phase.competition, number__in=[row.key for row in rows])
    recorded = dict(results.values_list("number", "recorded_at"))
    # Where results count by upload, a record stands only from when those before it were in.
    moments = itertools.accumulate((recorded[row.key] for row in rows), max)
    return {
        **asdict(column),
        "steps": [
            {
                "submission": row.submission,
                "team": row.team.name,
                "team_id": row.team_id,
                "score": row.cells["score"],
                "points": row.cells.get("points"),
                "merit": row.order[0],
                "at": moment.isoformat(),
            }
            for row, moment in zip(rows, moments, strict=True)
        ],
    }


def _under_way(published: QuerySet[Submission]) -> list[dict[str, Any]]:
    entries = list(published.filter(status__in=Submission.UNFINISHED).order_by("number")[:LATEST])
    through = disclosure.progress(entries)
    return [
        {"submission": each.number, "team": each.team.name, **asdict(through[each.pk])}
        for each in entries
        if each.pk in through
    ]


def _divisions(board: Board, least: int) -> list[dict[str, Any]]:
    """The largest first. Of a division's spellings, the first in the alphabet is shown."""
    groups = board.rows.filter(table=STANDINGS).exclude(division="").values(name=F("division"))
    counted = groups.annotate(
        label=Min("division_label"), teams=Count("pk"), qualified=Count("pk", filter=Q(is_qualified=True))
    )
    return [{**each, "provisional": each["qualified"] < least} for each in counted.order_by("-teams", "name")]


def _baselines(phase: Phase, rows: list[Row]) -> dict[int, str]:
    if not (numbers := [row.submission for row in rows if row.team.is_baseline]):
        return {}
    return disclosure.baseline_summaries(list(phase.submissions.filter(number__in=numbers)))


def _table(board: Board, table: Table, page: int, division: str, oldest: int | None) -> dict[str, Any]:
    everything = board.rows.filter(table=table.key, **({"division": division} if division else {}))
    everything = everything.order_by("division", "sort_key", "key") if table.is_grouped else everything
    start = (page - 1) * PAGE_ROWS
    rows = list(everything.select_related("team")[start : start + PAGE_ROWS])
    ranks = places.ranks(table, rows, everything, are_first=not start)
    baselines, shown = _baselines(board.phase, rows), recomputing.shown_cells(board.phase, rows, oldest)
    return {
        "title": table.title,
        "note": table.note,
        "columns": [asdict(column) for column in table.columns],
        "grouped": table.is_grouped,
        "links_to": table.links_to,
        "interval": list(table.interval or ()),
        "count": everything.count() if division else board.sizes.get(table.key, 0),
        "rows": [
            {
                **cells,
                "rank": rank,
                "team": row.team.name,
                "team_id": row.team_id,
                "house": row.team.is_house,
                "baseline": baselines.get(row.submission, ""),
                "division": row.division_label,
                "submission": row.submission,
            }
            for row, rank, cells in zip(rows, ranks, shown, strict=True)
        ],
    }
