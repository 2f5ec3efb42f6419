"""An organizer's downloads, as rows of plain data. They include hidden results."""

from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

from competitions import disclosure, extensions
from competitions.models import Acceptance, Competition, Phase, Team
from competitions.schedules.contract import Purpose
from competitions.teams.rosters.parsing import LIST_SEPARATOR
from leaderboards import recomputing
from leaderboards.archive.contents import tables_of
from scoring.contract import RESULTS
from scoring.subtotals import SUBTOTALS

ORGANIZER = disclosure.Viewer(is_organizer=True)
BATCH_SIZE = 500

Rows = list[dict[str, Any]]


def tables(phase: Phase) -> dict[str, Any]:
    names = {team.pk: str(team) for team in phase.competition.teams.all()}
    return tables_of(recomputing.standings(phase), names)


def standings(table: dict[str, Any]) -> Rows:
    """Return the flat rows of one table from `tables()`."""
    return [with_cells(row, row.pop("cells")) for row in table["rows"]]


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
    boards = {phase.slug: recomputing.recompute(phase) for phase in competition.phases.all()}
    listed = list(disclosure.submissions(ORGANIZER, competition).reverse())
    for start in range(0, len(listed), BATCH_SIZE):
        for each in disclosure.show(ORGANIZER, listed[start : start + BATCH_SIZE]):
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
            for table in (SUBTOTALS, RESULTS):
                if counted := boards[each.phase].get(table, each.number):
                    cells |= {key: value for key, value in counted.cells.items() if key != "score"}
            yield with_cells(row, cells)


def with_cells(row: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
    """Add the cells to the row. A metric named like an existing column gets the prefix `metric/`."""
    return row | {f"metric/{key}" if key in row else key: value for key, value in cells.items()}
