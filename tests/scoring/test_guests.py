"""In a game that is played alone, a guest changes nothing for the other teams."""

import pytest

from competitions.plugins.registry import SCORINGS
from podium.plugin.conformance.ledgers import ledger, random_values
from scoring.contract import RECORDS, STANDINGS, CaseCounts, Measures
from scoring.values import Metric

GUEST = 1


@pytest.mark.parametrize(
    "name",
    ["best-score", "latest-score", "frontier-bounty", "icpc", "optimize", "subtasks", "pass-rate", "season"],
)
def test_the_others_have_the_same_cells_and_records_with_and_without_a_guest(name):
    scoring, cases = SCORINGS.load(name)(), CaseCounts(2, 2) if name == "pass-rate" else None
    measures = Measures({"task": [Metric("points"), Metric("solved")]}, cases=cases, house=(GUEST,))
    values = random_values(range(50, 200))
    results = ledger(
        measures, lambda team, metric: values(team, metric) + 100 * (team == GUEST), in_turn=True
    )
    without = [each for each in results if each.seats[0].team != GUEST]
    boards = [scoring.tally(each, (), measures) for each in (results, without)]
    one, other = (
        [
            (row.team, row.cells)
            for table in (STANDINGS, RECORDS)
            for row in board.ranked(table)
            if row.team != GUEST
        ]
        for board in boards
    )
    assert (one, boards[0].get(STANDINGS, GUEST) is None) == (other, False)
