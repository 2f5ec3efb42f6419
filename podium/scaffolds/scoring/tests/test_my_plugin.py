import pytest
from podium_my_plugin import MyPlugin

from podium.plugin import STANDINGS, Measures, Metric, Performance, Result, conformance_checks


@pytest.mark.parametrize("check", conformance_checks(MyPlugin), ids=str)
def test_it_keeps_to_the_contract(check):
    check.run()


def test_an_old_score_drops_out():
    entries = [(1, 100), (2, 30), (1, 10), (1, 20)]  # the team, and its score
    results = [
        Result(number, "task", (Performance(team, number, {"points": points}),))
        for number, (team, points) in enumerate(entries, 1)
    ]
    board = MyPlugin(latest=2).tally(results, [], Measures({"task": [Metric("points")]}))
    assert [(row.team, row.cells["score"]) for row in board.ranked(STANDINGS)] == [(2, 30), (1, 15)]
