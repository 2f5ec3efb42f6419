from hypothesis import given
from hypothesis import strategies as st

from scoring.best_score import BestScore
from scoring.contract import STANDINGS, Measures
from scoring.ledger import Performance, Result
from scoring.values import Metric

MEASURES = Measures({"task": [Metric("error", better="lower"), Metric("speed")]})


def ranking(scoring, *plays):
    results = [
        Result(number, "task", (Performance(team, number, {"error": error, "speed": speed}),))
        for number, (team, error, speed) in enumerate(plays, 1)
    ]
    return [(row.team, row.cells["score"]) for row in scoring.tally(results, [], MEASURES).ranked(STANDINGS)]


def test_ties_go_to_the_next_metric_and_then_to_the_earlier_upload():
    plays = (1, 0, 1), (2, 0, 5), (3, 0, 1), (4, -0.5, 0), (1, 0, 1)
    assert ranking(BestScore(), *plays) == [(4, -0.5), (2, 0), (1, 0), (3, 0)]


def test_can_rank_by_another_metric():
    assert ranking(BestScore(metric="speed"), (1, 0, 1), (2, 9, 5)) == [(2, 5), (1, 1)]


@given(st.lists(st.tuples(st.integers(1, 4), st.floats(-1e6, 1e6), st.just(0))))
def test_each_team_stands_on_its_best_result(plays):
    best = {team: min(error for other, error, _ in plays if other == team) for team, _, _ in plays}
    ranked = ranking(BestScore(), *plays)
    assert dict(ranked) == best
    assert [score for _, score in ranked] == sorted(best.values())
