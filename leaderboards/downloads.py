"""An organizer's downloads, as CSV or JSON. They include hidden results."""

import json
from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

from competitions import disclosure, extensions, jobs
from competitions.models import Acceptance, Competition, Ledger, Phase, Team
from competitions.schedules.contract import Purpose
from competitions.teams.rosters.parsing import LIST_SEPARATOR
from competitions.teams.rosters.safe_csv import as_csv
from leaderboards import full_standings, places
from leaderboards.archive.contents import tables_of
from leaderboards.refreshing import organizers_tally
from scoring.contract import RESULTS
from scoring.standings import Standings, with_ranks
from scoring.subtotals import SUBTOTALS

ORGANIZER = disclosure.Viewer(is_organizer=True)
BATCH_SIZE = 500
MAX_ROWS_IN_REQUEST = 2000
Rows = list[dict[str, Any]]


def is_large(competition: Competition, name: str, phase: Phase) -> bool:
    """Return whether the file would take too long to make within a request."""
    if name == "submissions":  # an extension's rows are not submissions, but they are in the ledger
        ledger = Ledger.objects.get(pk=competition.pk)
        return ledger.length > BATCH_SIZE or competition.submissions.all()[BATCH_SIZE:].exists()
    if name in LISTS:
        return competition.teams.all()[MAX_ROWS_IN_REQUEST:].exists()
    tally = organizers_tally(phase)
    return not tally.is_exact or tally.sizes.get(name, 0) > MAX_ROWS_IN_REQUEST


def content(competition: Competition, name: str, form: str, phase_id: int) -> bytes:
    """Return the file of one of `LISTS`, or of a table of the phase's board."""
    rows = LISTS[name](competition) if name in LISTS else _table(competition.phases.get(pk=phase_id), name)
    if form == "json":
        document = {"version": 1, "competition": competition.slug, "rows": rows}
        return json.dumps(document, indent=1, ensure_ascii=False).encode()
    header = list(dict.fromkeys(key for row in rows for key in row)) or ["team"]
    return as_csv([header, *([row.get(key) for key in header] for row in rows)])


def _table(phase: Phase, key: str) -> Rows:
    names = {team.pk: str(team) for team in phase.competition.teams.only("name", "is_house", "competition")}
    [table] = (each for each in full_standings.tables(phase) if each.key == key)
    rows = with_ranks(table, full_standings.exact_rows(phase, key), places.unranked_teams(phase.competition))
    plain = tables_of([Standings(table, list(rows))], names)[key]["rows"]
    return [with_cells(row, row.pop("cells")) for row in jobs.with_progress(plain, len(plain))]


def teams(competition: Competition) -> Rows:
    """Return a row for each team, in a form that can be imported as a roster."""
    listed = competition.teams.filter(Team.ENTRANTS, is_pending=False)
    return [
        {
            "team": team.name,
            "affiliation": team.affiliation,
            "members": _members_cell(team.people.splitlines()),
            "accounts": " ".join(map(str, team.members.all())),
        }
        for team in listed.prefetch_related("members__user")
    ]


def members(competition: Competition) -> Rows:
    """Return a row for each member, with their address, answers and last acceptance of the terms."""
    accepted = Acceptance.objects.filter(version__competition=competition).select_related("version")
    last = {each.user_id: each for each in accepted}
    listed = list(competition.members.select_related("user", "team").prefetch_related("team__divisions"))
    questions, zone = (
        dict.fromkeys(key for each in listed for key in each.answers),
        ZoneInfo(competition.time_zone),
    )
    rows = []
    for member in listed:
        own = last.get(member.user_id)
        row = {"account": str(member), "email": member.user.email, "team": member.team.name}
        row["divisions"] = "; ".join(map(str, member.team.divisions.all()))
        row["terms_version"] = str(own.version.number) if own else ""
        row["accepted_at"] = own.accepted_at.astimezone(zone).isoformat(timespec="seconds") if own else ""
        rows.append(row | {f"answer/{text}": member.answers.get(text, "") for text in questions})
    return rows


def _members_cell(people: list[str]) -> str:
    """Join names with semicolons. A lone "Doe, Jane" ends with one, or an import would split it."""
    return "; ".join(people) + (";" if len(people) == 1 and LIST_SEPARATOR.search(people[0]) else "")


def submissions(competition: Competition) -> Rows:
    """Return a row for each submission, unless an extension has other rows."""
    offered = (each.download_rows(competition) for each in extensions.of(competition))
    rows = next((each for each in offered if each is not None), _uploads(competition))
    zone = ZoneInfo(competition.time_zone)
    return [row | {"at": row["at"].astimezone(zone).isoformat(timespec="seconds")} for row in rows]


def _uploads(competition: Competition) -> Iterator[dict[str, Any]]:
    counted = {
        (phase.slug, table, row.key): row
        for phase in competition.phases.all()
        for table in (SUBTOTALS, RESULTS)
        for row in full_standings.exact_rows(phase, table)
    }
    listed = disclosure.submissions(ORGANIZER, competition).reverse()
    starts = list(listed.values_list("number", flat=True))[::BATCH_SIZE]
    for start in jobs.with_progress(starts, len(starts)):
        for each in disclosure.show(ORGANIZER, list(listed.filter(number__gte=start)[:BATCH_SIZE])):
            row = {"submission": each.number, "phase": each.phase, "team": each.team, "at": each.submitted_at}
            row |= {key: getattr(each, key) for key in ("status", "score", "set_aside", "outdated")}
            row |= {key: getattr(each, key) or "" for key in ("claim_status", "verdict", "label", "digest")}
            row |= {"problem": each.problem, "grade": each.grade} if each.problem else {}
            row |= each.about
            scored = [run for run in each.runs if run.purpose == Purpose.SCORE]
            cells: dict[str, Any] = {
                f"{run.problem}/{name}" if scored[1:] else name: value
                for run in scored
                for name, value in run.metrics.items()
            }
            if each.progress:  # its score is on the board, and the public one may be out of date
                row["score"] = None
            for table in (SUBTOTALS, RESULTS):
                if own := counted.get((each.phase, table, each.number)):
                    cells |= {key: value for key, value in own.cells.items() if key != "score"}
                    row["score"] = own.cells.get("score") if each.progress else row["score"]
            yield with_cells(row, cells)


def with_cells(row: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
    """Add the cells to the row. A metric named like an existing column gets the prefix `metric/`."""
    return row | {f"metric/{key}" if key in row else key: value for key, value in cells.items()}


LISTS = {"teams": teams, "members": members, "submissions": submissions}
