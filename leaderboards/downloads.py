"""What an organizer can take away, as rows of plain data. Nothing is hidden from these."""

from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

from competitions import disclosure, extensions
from competitions.models import Competition, Phase
from competitions.schedules.contract import Purpose
from competitions.teams.rosters.parsing import LIST_SEPARATOR
from leaderboards import recomputing
from leaderboards.archive.contents import tables_of
from scoring.contract import RESULTS
from scoring.subtotals import SUBTOTALS

ORGANIZER = disclosure.Viewer(is_organizer=True)
AT_ONCE = 500

Rows = list[dict[str, Any]]


def tables(phase: Phase) -> dict[str, Any]:
    return tables_of(
        recomputing.standings(phase), {team.pk: str(team) for team in phase.competition.teams.all()}
    )


def standings(table: dict[str, Any]) -> Rows:
    """One of `tables`."""
    return [with_cells(row, row.pop("cells")) for row in table["rows"]]


def teams(competition: Competition) -> Rows:
    """It can be imported as a roster."""
    listed = competition.teams.filter(is_house=False, is_baseline=False, is_pending=False)
    return [
        {
            "team": team.name,
            "affiliation": team.affiliation,
            "members": _members_cell(team.people.splitlines()),
            "accounts": " ".join(map(str, team.members.all())),
        }
        for team in listed.prefetch_related("members__user")
    ]


def _members_cell(people: list[str]) -> str:
    """A roster's cell with no semicolon is split at commas, so a lone "Doe, Jane" ends with a semicolon."""
    return "; ".join(people) + (";" if len(people) == 1 and LIST_SEPARATOR.search(people[0]) else "")


def submissions(competition: Competition) -> Rows:
    """Return a row for each submission, unless an extension has other rows."""
    offered = (each.download_rows(competition) for each in extensions.of(competition))
    rows = next((each for each in offered if each is not None), _uploads(competition))
    zone = ZoneInfo(competition.time_zone)
    return [row | {"at": row["at"].astimezone(zone).isoformat(timespec="seconds")} for row in rows]


def _uploads(competition: Competition) -> Iterator[dict[str, Any]]:
    boards = {phase.slug: recomputing.recompute(phase) for phase in competition.phases.all()}
    listed = list(disclosure.submissions(ORGANIZER, competition).reverse())
    for start in range(0, len(listed), AT_ONCE):
        for shown in disclosure.show(ORGANIZER, listed[start : start + AT_ONCE]):
            row = {
                "submission": shown.number,
                "phase": shown.phase,
                "team": shown.team,
                "at": shown.submitted_at,
            }
            row |= {name: getattr(shown, name) for name in ("status", "score", "set_aside", "outdated")}
            row |= {
                name: getattr(shown, name) or "" for name in ("claim_status", "verdict", "label", "digest")
            }
            scored = [run for run in shown.runs if run.purpose == Purpose.SCORE]
            cells: dict[str, Any] = {
                f"{run.problem}/{name}" if scored[1:] else name: value
                for run in scored
                for name, value in run.metrics.items()
            }
            for counted in filter(
                None, (boards[shown.phase].get(table, shown.number) for table in (SUBTOTALS, RESULTS))
            ):
                cells |= {key: value for key, value in counted.cells.items() if key != "score"}
            yield with_cells(row, cells)


def with_cells(row: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
    """A plugin may call a metric what a column of ours is called."""
    return row | {f"metric/{key}" if key in row else key: value for key, value in cells.items()}
