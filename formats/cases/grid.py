"""The outcome of each case for each team's entry on the board. Its page and the API both show it."""

from dataclasses import asdict
from typing import Any

from competitions import disclosure
from competitions.models import Phase
from formats.cases import visibility
from leaderboards.models import Row
from leaderboards.snapshot import PAGE_ROWS
from scoring.contract import STANDINGS

PAGE_COLUMNS = 100


def grid(viewer: disclosure.Viewer, phase: Phase, page: int = 1, cases_page: int = 1) -> dict[str, Any]:
    known = visibility.cases(viewer, phase)
    cases = list(known[(cases_page - 1) * PAGE_COLUMNS : cases_page * PAGE_COLUMNS])
    standings = Row.objects.filter(board_id=phase.pk, table=STANDINGS).values_list("submission", flat=True)
    numbers = list(standings[(page - 1) * PAGE_ROWS : page * PAGE_ROWS])
    visible = disclosure.submissions(viewer, phase.competition).filter(number__in=numbers)
    entries = sorted(visible, key=lambda each: numbers.index(each.number))
    outcomes = visibility.outcomes(
        visibility.case_runs(viewer, entries).filter(case__in=[case.pk for case in cases])
    )
    return {
        "competition": phase.competition.slug,
        "phase": phase.slug,
        "page": page,
        "cases_page": cases_page,
        "team_count": standings.count(),
        "case_count": known.count(),
        "cases": [asdict(visibility.show_case(viewer, case)) for case in cases],
        "rows": [
            {
                "team": entry.team.name,
                "team_id": entry.team_id,
                "baseline": entry.team.is_baseline,
                "submission": entry.number,
                "outcomes": [outcomes.get((entry.pk, case.pk)) for case in cases],
            }
            for entry in entries
        ],
    }
