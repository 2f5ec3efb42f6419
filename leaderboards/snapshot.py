"""The public view of a board, which the page, the API and the socket all show."""

import itertools
from dataclasses import asdict
from typing import Any

from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone

from competitions import disclosure, extensions
from competitions.models import Phase, Result, Submission
from competitions.models.submission import DESCRIPTION
from leaderboards import places, recomputing
from leaderboards.models import Board, Row
from scoring.board import Table
from scoring.contract import RECORDS, STANDINGS
from scoring.plugin import SettingsError

PAGE_ROWS = 50
LATEST = 6
LATEST_RECORDS = 100


def snapshot(phase: Phase, page: int = 1, division: str = "") -> dict[str, Any]:
    """Return one page of each table. A change made during the read has a higher number, so it is resent."""
    competition, plugins = phase.competition, phase.plugins
    board = _board(phase)
    published = disclosure.submissions(disclosure.VISITOR, competition).filter(phase=phase)
    latest = published.exclude(status__in=Submission.UNFINISHED)[:LATEST]
    policy_version = competition.policy_versions.only("announcement", "competition").last()
    final = plugins.scoring.final_table(plugins.measures) if phase.shows_final else None
    awaited = recomputing.awaited(phase)
    figures = plugins.scoring.headline_values(board.summary, plugins.measures)
    tables = filter(None, [final, *plugins.scoring.tables(plugins.measures)])
    divisions = _divisions(board, plugins.scoring.least_for_a_title())
    of_teams = any(each["of_teams"] and each["name"] == division for each in divisions)
    key = "team__divisions__slug" if of_teams else "division"
    shown = {
        each.key: _table(board, each, page, {key: division} if division else {}, awaited.oldest)
        for each in tables
    }
    _describe(phase, [row for table in shown.values() for row in table["rows"]])
    return {
        "number": board.version,
        "competition": competition.slug,
        "phase": phase.slug,
        "page": page,
        "division": division,
        "divisions": divisions,
        "takes_uploads": plugins.kind.takes_uploads,
        "stale": board.is_stale,
        "paused": phase.paused_at is not None,
        "blind": phase.is_blind and not phase.is_revealed,
        "frozen_at": None if phase.is_blind or not phase.hidden_from else phase.hidden_from.isoformat(),
        "evaluating": awaited.evaluating,
        "headlines": [
            {**asdict(column), "value": figures.get(column.key)}
            for column in plugins.scoring.headlines(plugins.measures)
            if column.key not in plugins.scoring.targets or phase.state(timezone.now()) != "closed"
        ],
        "tables": shown,
        "official": places.official_table(phase).key,
        "awaits_final": places.awaits_final(phase),
        "records": _records(board, phase),
        "under_way": _under_way(published) if plugins.measures.cases else [],
        "announcement": policy_version.announcement if policy_version else "",
        "latest": [
            {
                "submission": shown.number,
                "team": shown.team,
                "team_id": shown.team_id,
                "score": shown.rounded_score,
                "points": shown.points,
                "claim_status": shown.claim_status,
                "subject": shown.subject,
                "problem": shown.problem,
                "grade": shown.grade,
            }
            for shown in disclosure.mentions(list(latest))
        ],
        **{key: value for each in extensions.installed() for key, value in each.board_data(phase).items()},
    }


def leaders(phase: Phase) -> dict[str, Any] | None:
    """Return the official table with only its top three rows, or with no rows if it is grouped."""
    try:
        table = places.official_table(phase)
    except SettingsError:  # one broken plugin must not take the list of competitions down
        return None
    oldest = recomputing.awaited(phase).oldest
    shown = _table(_board(phase), table, page=1, only={}, oldest=oldest)
    top = [row for row in shown["rows"] if row["rank"] and not table.is_grouped][:3]
    is_provisional = places.awaits_final(phase) or phase.hidden_from or (oldest and not phase.shows_final)
    unranked = Row.objects.filter(
        board_id=phase.pk, table=table.key, team__in=places.unranked_teams(phase.competition)
    )
    return shown | {
        "rows": top,
        "count": shown["count"] - unranked.count(),
        "provisional": bool(is_provisional),
    }


def _board(phase: Phase) -> Board:
    board = Board.objects.filter(phase=phase).first() or Board()
    board.phase = phase
    return board


def _records(board: Board, phase: Phase) -> dict[str, Any] | None:
    plugins = phase.plugins
    if (column := plugins.scoring.record(plugins.measures)) is None:
        return None
    rows = list(board.rows.filter(table=RECORDS).select_related("team").reverse()[:LATEST_RECORDS])[::-1]
    results = Result.objects.filter(competition=phase.competition, number__in=[row.key for row in rows])
    recorded = dict(results.values_list("number", "recorded_at"))
    # If results count in upload order, a record dates from when all earlier records were in the ledger.
    times = itertools.accumulate((recorded[row.key] for row in rows), max)
    steps = [
        {
            "submission": row.submission,
            "team": row.team.name,
            "team_id": row.team_id,
            "score": row.cells["score"],
            "points": row.cells.get("points"),
            "merit": row.order[0],
            "at": time.isoformat(),
        }
        for row, time in zip(rows, times, strict=True)
    ]
    until = min(filter(None, (phase.ends_at, phase.hidden_from)), default=None)
    return {**asdict(column), "steps": steps, "until": until and until.isoformat()}


def _under_way(published: QuerySet[Submission]) -> list[dict[str, Any]]:
    entries = list(published.filter(status__in=Submission.UNFINISHED).order_by("number")[:LATEST])
    counts = disclosure.progress(entries)
    return [
        {"submission": each.number, "team": each.team.name, **asdict(counts[each.pk])}
        for each in entries
        if each.pk in counts
    ]


def _divisions(board: Board, minimum: int) -> list[dict[str, Any]]:
    """Return the organizer's divisions of teams, and then the divisions of entries, largest first.

    A division of entries is labelled with its alphabetically first spelling.
    """
    on_board = Q(teams__in=board.rows.filter(table=STANDINGS).values("team"))
    of_teams = board.phase.competition.divisions.annotate(count=Count("teams", filter=on_board)).order_by(
        "pk"
    )
    listed = [
        {"name": each.slug, "label": each.title, "teams": each.count, "qualified": each.count}
        | {"provisional": False, "of_teams": True}
        for each in of_teams
    ]
    groups = board.rows.filter(table=STANDINGS).exclude(division="").values(name=F("division"))
    qualified = Count("pk", filter=Q(is_qualified=True))
    counted = groups.annotate(label=Min("division_label"), teams=Count("pk"), qualified=qualified)
    ordered = counted.order_by("-teams", "name")
    return listed + [
        {**each, "provisional": each["qualified"] < minimum, "of_teams": False} for each in ordered
    ]


def _describe(phase: Phase, rows: list[dict[str, Any]]) -> None:
    """Add to each row the method, note and link of its submission."""
    listed = phase.submissions.filter(number__in={row["submission"] for row in rows})
    found = {each.number: each.description for each in listed.only("phase", "number", *DESCRIPTION)}
    for row in rows:
        row["about"] = about if any((about := found.get(row["submission"], {})).values()) else None


def _baselines(phase: Phase, rows: list[Row]) -> dict[int, str]:
    if not (numbers := [row.submission for row in rows if row.team.is_baseline]):
        return {}
    return disclosure.baseline_summaries(list(phase.submissions.filter(number__in=numbers)))


def _table(board: Board, table: Table, page: int, only: dict[str, str], oldest: int | None) -> dict[str, Any]:
    all_rows = board.rows.filter(table=table.key, **only)
    all_rows = all_rows.order_by("division", "sort_key", "key") if table.is_grouped else all_rows
    start = (page - 1) * PAGE_ROWS
    rows = list(all_rows.select_related("team")[start : start + PAGE_ROWS])
    ranks = places.ranks(table, rows, all_rows, are_first=not start)
    baselines, shown = _baselines(board.phase, rows), recomputing.shown_cells(board.phase, rows, oldest)
    return {
        "title": table.title,
        "note": table.note,
        "columns": [asdict(column) for column in table.columns],
        "grouped": table.is_grouped,
        "links_to": table.links_to,
        "interval": list(table.interval or ()),
        "count": all_rows.count() if only else board.sizes.get(table.key, 0),
        "rows": [
            {
                **cells,
                "rank": rank,
                "team": row.team.name,
                "team_id": row.team_id,
                "house": row.team.is_house,
                "guest": row.team.is_guest,
                "baseline": baselines.get(row.submission, ""),
                "division": row.division_label,
                "submission": row.submission,
            }
            for row, rank, cells in zip(rows, ranks, shown, strict=True)
        ],
    }
