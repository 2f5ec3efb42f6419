"""The stored boards as the core sees them. `competitions.boards` defines this module's interface."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.db.models import Min, QuerySet

from competitions.compiled_queries import compiled
from competitions.models import Phase, Submission
from competitions.models.ledger import result_values
from competitions.models.ledger_queries import results_in, rulings_on
from leaderboards import full_standings, places
from leaderboards.full_standings import final_preview
from leaderboards.models import Row, Tally
from leaderboards.provisional import shown_cells, undecided
from leaderboards.recomputing import exact_public_rows, final, measures_of, ranking, standings
from leaderboards.refreshing import note_upload, organizers_tally, recount, refresh
from leaderboards.row_storage import stored_rows
from scoring import board as values
from scoring.contract import RECORDS, RESULTS, STANDINGS
from scoring.standings import with_ranks
from scoring.subtotals import SUBTOTALS

__all__ = ["final", "final_preview", "note_upload", "ranking", "recount", "refresh", "standings"]

Cells = Mapping[str, values.Cell]


def is_updating(phase: Phase) -> bool:
    return Tally.objects.current(phase).filter(is_updating=True).exists()


def is_stale(phase: Phase) -> bool:
    return Tally.objects.current(phase).filter(is_stale=True).exists()


def ranks(phase: Phase) -> dict[int, int]:
    table, found = places.official_table(phase), dict[int, int]()
    for rank, row in with_ranks(
        table, exact_public_rows(phase, table.key), places.unranked_teams(phase.competition)
    ):
        if rank:  # in a grouped table, a team has its best rank of any group
            found[row.team] = min(rank, found.get(row.team, rank))
    return found


def leader(phase: Phase) -> int | None:
    rows = Row.objects.public(phase).filter(table=places.official_table(phase).key)
    return (
        rows.exclude(team__in=places.unranked_teams(phase.competition)).values_list("team", flat=True).first()
    )


def record_entry(phase: Phase) -> int | None:
    return next(iter(_record_entry(phase.pk)), None)


@compiled
def _record_entry(phase: int) -> QuerySet[Row, int]:
    return Row.objects.public(phase).filter(table=RECORDS).values_list("submission", flat=True).reverse()[:1]


def best_entries(phase: Phase, teams: Sequence[int] | None = None) -> list[int]:
    if teams is None:
        rows = full_standings.exact_rows(phase, STANDINGS)
    else:
        rows = stored_rows(organizers_tally(phase).rows.filter(table=STANDINGS, key__in=teams))
    return [number for row in rows for number in phase.plugins.scoring.entries(row)]


def strengths(phase: Phase, teams: Iterable[int]) -> dict[int, float]:
    stored = Row.objects.public(phase).filter(table=STANDINGS)  # a broken scoring must not stop the rounds
    found = exact_public_rows(phase, STANDINGS) if is_updating(phase) else stored_rows(stored)
    rows, scoring = {row.key: row for row in found}, phase.plugins.scoring
    return {team: scoring.strength(rows.get(team)) for team in teams}


def cells(submissions: Sequence[Submission]) -> dict[int, Cells]:
    found: dict[int, Cells] = {}
    for first in {each.phase_id: each for each in submissions}.values():
        (phase := first.phase).competition = first.competition  # it has loaded its plugins already
        by_number = {each.number: each.pk for each in submissions if each.phase_id == phase.pk}
        rows = list(
            Row.objects.public(phase).filter(table__in=(SUBTOTALS, RESULTS), key__in=by_number).order_by()
        )
        rows.sort(key=lambda row: row.table == RESULTS)  # a RESULTS row overrides a SUBTOTALS row
        may_change = any(each["provisional"] for each in shown_cells(phase, rows, oldest=1))
        oldest = (
            undecided(phase.pk, phase.hidden_from).aggregate(oldest=Min("number"))["oldest"]
            if may_change
            else None
        )
        for row, shown in zip(rows, shown_cells(phase, rows, oldest), strict=True):
            found[by_number[row.key]] = shown
        own = (each for each in submissions if each.phase_id == phase.pk)
        if hidden := [each for each in own if each.has_cases and phase.hides(each.submitted_at)]:
            found.update(_subtotals(phase, hidden))
    return found


def _subtotals(phase: Phase, submissions: Sequence[Submission]) -> Iterator[tuple[int, Cells]]:
    """Yield each submission's subtotal from its own cases only, which reveals nothing about rivals."""
    rulings, measures = rulings_on(phase), measures_of(phase)
    for submission in submissions:
        own = results_in(phase, is_public=False).filter(entered_at=submission.submitted_at)
        board = phase.plugins.scoring.tally(result_values(own), rulings, measures)
        yield submission.pk, row.cells if (row := board.get(SUBTOTALS, submission.number)) else {}
