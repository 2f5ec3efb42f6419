"""The public view of a board, which the page, the API and the socket all show."""

import itertools
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from django.db import transaction
from django.db.models import Count, Exists, F, Func, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import JSONArray
from django.utils import timezone

from competitions import disclosure, extensions
from competitions.compiled_queries import compiled
from competitions.models import Division, Phase, PolicyVersion, Result, Submission
from competitions.models.submission import DESCRIPTION
from competitions.phases.lookup import lock_phase
from leaderboards import places
from leaderboards.models import Row, Tally
from leaderboards.provisional import shown_cells, undecided
from leaderboards.refreshing import refresh
from scoring.board import Table
from scoring.contract import RECORDS, STANDINGS
from scoring.plugin import SettingsError

PAGE_ROWS = 50
LATEST_RECORDS = 100

if TYPE_CHECKING:

    class ShownTally(Tally):
        oldest_undecided: int | None  # the number of the oldest submission that has no verdict
        evaluating: int  # those of them that do not wait for the organizer
        announcement: str | None
        has_team_divisions: bool


def snapshot(
    phase: Phase, page: int = 1, division: str = "", tally: "ShownTally | None" = None
) -> dict[str, Any]:
    """Return one page of each table. A change made during the read has a higher number, so it is resent.

    `tally` is the result of `shown_tally`, if the caller has it already.
    """
    competition, plugins = phase.competition, phase.plugins
    tally = tally or shown_tally(phase)
    final = plugins.scoring.final_table(plugins.measures) if phase.shows_final else None
    figures = plugins.scoring.headline_values(tally.summary, plugins.measures)
    tables = filter(None, [final, *plugins.scoring.tables(plugins.measures)])
    divisions = _divisions(phase, tally, plugins.scoring.least_for_a_title())
    of_teams = any(each["of_teams"] and each["name"] == division for each in divisions)
    key = "team__divisions__slug" if of_teams else "division"
    shown = {
        each.key: _table(phase, tally, each, page, {key: division} if division else {}) for each in tables
    }
    return {
        "number": tally.board.version,
        "competition": competition.slug,
        "phase": phase.slug,
        "page": page,
        "division": division,
        "divisions": divisions,
        "takes_uploads": plugins.kind.takes_uploads,
        "stale": tally.is_stale,
        "updating": tally.is_updating,
        "paused": phase.paused_at is not None,
        "blind": phase.is_blind and not phase.is_revealed,
        "frozen_at": None if phase.is_blind or not phase.hidden_from else phase.hidden_from.isoformat(),
        "evaluating": tally.evaluating,
        "headlines": [
            {**asdict(column), "value": figures.get(column.key)}
            for column in plugins.scoring.headlines(plugins.measures)
            if column.key not in plugins.scoring.targets or phase.state(timezone.now()) != "closed"
        ],
        "tables": shown,
        "official": places.official_table(phase).key,
        "awaits_final": places.awaits_final(phase),
        "records": _records(tally, phase),
        "under_way": _under_way(phase) if plugins.measures.cases else [],
        "announcement": tally.announcement or "",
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
            for shown in disclosure.latest_mentions(phase)
        ],
        **{key: value for each in extensions.installed() for key, value in each.board_data(phase).items()},
    }


def leaders(phase: Phase) -> dict[str, Any] | None:
    """Return the official table with only its top three rows, or with no rows if it is grouped."""
    try:
        table = places.official_table(phase)
    except SettingsError:  # one broken plugin must not take the list of competitions down
        return None
    tally = shown_tally(phase)
    shown, oldest = _table(phase, tally, table, page=1, only={}), tally.oldest_undecided
    top = [row for row in shown["rows"] if row["rank"] and not table.is_grouped][:3]
    is_provisional = places.awaits_final(phase) or phase.hidden_from or (oldest and not phase.shows_final)
    by_team = "team__in" if table.is_grouped else "key__in"
    unranked = tally.rows.filter(table=table.key, **{by_team: places.unranked_teams(phase.competition)})
    return shown | {
        "rows": top,
        "count": shown["count"] - unranked.count(),
        "provisional": bool(is_provisional),
    }


def shown_tally(phase: Phase) -> "ShownTally":
    """Return the public tally, annotated with the small facts that the board shows beside its rows."""
    for tally in _shown_tally(phase.pk, phase.competition_id, phase.hidden_from):
        return cast("ShownTally", tally)
    with transaction.atomic():  # the stored board has been deleted
        refresh(lock_phase(phase))
        return shown_tally(phase)


@compiled
def _shown_tally(phase: int, competition: int, hidden_from: datetime | None) -> QuerySet[Tally]:
    waiting = undecided(phase, hidden_from).order_by()
    evaluating = waiting.filter(status__in=Submission.UNFINISHED)
    announcements = PolicyVersion.objects.filter(competition=competition).reverse().values("announcement")
    tallies = Tally.objects.current(phase).select_related("board").defer("board__rank_changes")
    return tallies.annotate(
        oldest_undecided=Subquery(waiting.values(oldest=Func("number", function="MIN"))),
        evaluating=Subquery(evaluating.values(count=Func("number", function="COUNT"))),
        announcement=Subquery(announcements[:1]),
        has_team_divisions=Exists(Division.objects.filter(competition=competition)),
    )


@compiled
def _latest_records(tally: int, competition: int) -> QuerySet[Any]:
    result = Result.objects.filter(competition=competition, number=OuterRef("key")).order_by()
    latest = Row.objects.filter(tally=tally, table=RECORDS).select_related("team").reverse()
    return latest.annotate(recorded_at=Subquery(result.values("recorded_at")))[:LATEST_RECORDS]


def _records(tally: Tally, phase: Phase) -> dict[str, Any] | None:
    plugins = phase.plugins
    if (column := plugins.scoring.record(plugins.measures)) is None:
        return None
    rows = _latest_records(tally.pk, phase.competition_id)[::-1]
    # If results count in upload order, a record dates from when all earlier records were in the ledger.
    times = itertools.accumulate((row.recorded_at for row in rows), max)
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


def _under_way(phase: Phase) -> list[dict[str, Any]]:
    published = disclosure.submissions(disclosure.VISITOR, phase.competition).filter(phase=phase)
    entries = list(published.filter(status__in=Submission.UNFINISHED).order_by("number")[: disclosure.LATEST])
    counts = disclosure.progress(entries)
    return [
        {"submission": each.number, "team": each.team.name, **asdict(counts[each.pk])}
        for each in entries
        if each.pk in counts
    ]


def _divisions(phase: Phase, tally: "ShownTally", minimum: int) -> list[dict[str, Any]]:
    """Return the organizer's divisions of teams, and then the divisions of entries, largest first.

    A division of entries is labelled with its alphabetically first spelling.
    """
    standings = tally.rows.filter(table=STANDINGS)
    on_board = Count("teams", filter=Q(teams__in=standings.values("team")))
    of_teams = phase.competition.divisions.annotate(count=on_board).order_by("pk")
    listed = [
        {"name": each.slug, "label": each.title, "teams": each.count, "qualified": each.count}
        | {"provisional": False, "of_teams": True}
        for each in (of_teams if tally.has_team_divisions else ())
    ]
    if not tally.has_divisions:
        return listed
    groups = standings.exclude(division="").values(name=F("division"))
    qualified = Count("pk", filter=Q(is_qualified=True))
    counted = groups.annotate(label=Min("division_label"), teams=Count("pk"), qualified=qualified)
    ordered = counted.order_by("-teams", "name")
    return listed + [
        {**each, "provisional": each["qualified"] < minimum, "of_teams": False} for each in ordered
    ]


def _with_descriptions(competition: int, phase: int, rows: QuerySet[Row]) -> QuerySet[Any]:
    """Annotate each row with its submission's method, note and link, as `about`, if it has any."""
    own = Submission.objects.filter(
        competition=competition, number=OuterRef("submission"), phase=phase
    ).order_by()
    described = own.exclude(**dict.fromkeys(DESCRIPTION, ""))
    about = described.values(about=JSONArray(*DESCRIPTION))
    return rows.select_related("team").annotate(about=Subquery(about))


@compiled
def _first_page(competition: int, phase: int, tally: int, table: str, *, rows: int) -> QuerySet[Any]:
    return _with_descriptions(competition, phase, Row.objects.filter(tally=tally, table=table))[:rows]


def _baselines(phase: Phase, rows: list[Row]) -> dict[int, str]:
    if not (numbers := [row.submission for row in rows if row.team.is_baseline]):
        return {}
    return disclosure.baseline_summaries(list(phase.submissions.filter(number__in=numbers)))


def _table(
    phase: Phase, tally: "ShownTally", table: Table, page: int, only: dict[str, str]
) -> dict[str, Any]:
    all_rows = tally.rows.filter(table=table.key, **only)
    all_rows = all_rows.order_by("division", "sort_key", "key") if table.is_grouped else all_rows
    start = (page - 1) * PAGE_ROWS
    on_page = all_rows.filter(pk__in=all_rows.values("pk")[start : start + PAGE_ROWS]) if start else all_rows
    if start or only or table.is_grouped:
        rows = list(_with_descriptions(phase.competition_id, phase.pk, on_page)[:PAGE_ROWS])
    else:
        rows = _first_page(phase.competition_id, phase.pk, tally.pk, str(table.key), rows=PAGE_ROWS)
    ranks = places.ranks(table, rows, all_rows, are_first=not start)
    baselines, shown = _baselines(phase, rows), shown_cells(phase, rows, tally.oldest_undecided)
    return {
        "title": table.title,
        "note": table.note,
        "columns": [asdict(column) for column in table.columns],
        "grouped": table.is_grouped,
        "links_to": table.links_to,
        "interval": list(table.interval or ()),
        "count": all_rows.count() if only else tally.sizes.get(table.key, 0),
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
                "about": row.about and dict(zip(DESCRIPTION, row.about, strict=True)),
            }
            for row, rank, cells in zip(rows, ranks, shown, strict=True)
        ],
    }
