import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.contract import RESULTS, STANDINGS, Measures
from scoring.frontier_bounty import MAX_POINTS, FrontierBounty
from scoring.ledger import Action, Performance, Result, Ruling
from scoring.plugin import SettingsError
from scoring.values import Metric
from tests.support.entries import VECTORS

HIGHER = Measures({"task": [Metric("deliveries")]})


def results(*plays):
    """Each play is (team, score). The nth is submission n and result n."""
    return [
        Result(number, "task", (Performance(team, number, {"deliveries": score}),))
        for number, (team, score) in enumerate(plays, 1)
    ]


def awards(board):
    return [row.cells["points"] for row in sorted(board.ranked(RESULTS), key=lambda row: row.key)]


def standings(board):
    return [(row.team, row.cells["points"]) for row in board.ranked(STANDINGS)]


def test_pays_what_the_real_event_paid():
    with (VECTORS / "frontier-refugio-2026.csv").open() as file:
        rows = list(csv.DictReader(file))
    board = FrontierBounty().tally(
        results(*((int(r["team"][-2:]), int(r["deliveries"])) for r in rows)), [], HIGHER
    )
    assert awards(board) == [int(row["points"]) for row in rows]
    assert standings(board) == [
        *((3, 92172), (10, 91324), (2, 89467), (8, 87165), (4, 43542)),
        *((16, 7137), (9, 1081), (6, 798), (12, 0)),
    ]


def test_only_steps_past_the_baseline_and_the_record_pay():
    board = FrontierBounty().tally(results((1, 99), (1, 200), (2, 203), (3, 203), (3, 150)), [], HIGHER)
    assert awards(board) == [0, 5050, 306, 0, 0]
    figures = FrontierBounty().headline_values(board.summary, HIGHER)
    assert (figures["record"], figures["next_step_at"], figures["next_step_pays"]) == (203, 204, 104)


@given(
    plays=st.lists(st.tuples(st.integers(1, 4), st.integers(-50, 1200)), min_size=1, max_size=30),
    order=st.sampled_from(["recorded", "submitted"]),
)
def test_all_points_add_up_to_the_records_triangle(plays, order):
    board = FrontierBounty(order=order).tally(results(*plays), [], HIGHER)
    steps = max(0, max(score for _, score in plays) - 100)
    assert sum(awards(board)) == sum(points for _, points in standings(board)) == steps * (steps + 1) // 2


def test_equal_points_rank_by_best_score_and_then_by_who_got_there_first():
    plays = results((2, 50), (1, 105), (2, 110), (3, 115), (1, 115), (2, 115), (4, 120))
    board = FrontierBounty(curve="linear").tally(plays, [], HIGHER)
    assert standings(board) == [(4, 5), (1, 5), (2, 5), (3, 5)]


def test_teams_without_points_rank_by_who_reached_their_best_score_first():
    leader, late, early = 1, 2, 3
    plays = results((leader, 200), (late, 50), (early, 200), (late, 200), (early, 200))
    assert standings(FrontierBounty().tally(plays, [], HIGHER)) == [(leader, 5050), (early, 0), (late, 0)]


def test_voiding_a_record_passes_its_steps_on_and_restoring_takes_them_back():
    plays = results((1, 110), (2, 105), (3, 112))
    void, restore = Ruling(4, Action.VOID, result=1), Ruling(5, Action.RESTORE, result=1)
    assert standings(FrontierBounty().tally(plays, [void], HIGHER)) == [(3, 63), (2, 15)]
    assert standings(FrontierBounty().tally(plays, [restore, void], HIGHER)) == [(1, 55), (3, 23), (2, 0)]


def test_a_disqualified_team_leaves_the_board_until_it_is_reinstated():
    plays = results((1, 110), (2, 105))
    out, back = Ruling(3, Action.DISQUALIFY, team=1), Ruling(4, Action.REINSTATE, team=1)
    assert standings(FrontierBounty().tally(plays, [out], HIGHER)) == [(2, 15)]
    assert standings(FrontierBounty().tally(plays, [out, back], HIGHER)) == [(1, 55), (2, 0)]


@given(st.permutations(results((1, 110), (2, 105), (3, 112), (1, 112)) * 2))
def test_results_delivered_twice_or_in_any_order_give_the_same_board(plays):
    assert standings(FrontierBounty().tally(plays, [], HIGHER)) == [(1, 55), (3, 23), (2, 0)]


@pytest.mark.parametrize(("order", "paid"), [("recorded", [0, 55]), ("submitted", [15, 40])])
def test_an_earlier_upload_that_finishes_later(order, paid):
    plays = [
        Result(1, "task", (Performance(2, 2, {"deliveries": 110}),)),
        Result(2, "task", (Performance(1, 1, {"deliveries": 105}),)),
    ]
    assert awards(FrontierBounty(order=order).tally(plays, [], HIGHER)) == paid


def test_a_minimised_real_metric_is_paid_in_whole_steps():
    measures = Measures({"task": [Metric("deliveries", better="lower")]})
    bounty = FrontierBounty(baseline=1, step=0.1, curve="linear")
    board = bounty.tally(results((1, 1.5), (1, 0.7), (2, 0.65), (2, 0.6), (3, -0.2)), [], measures)
    assert awards(board) == [0, 3, 0, 1, 8]


def test_the_geometric_curve_grows_by_its_ratio_and_never_overflows():
    bounty = FrontierBounty(curve="geometric", ratio=2)
    assert awards(bounty.tally(results((1, 101), (1, 102), (1, 104)), [], HIGHER)) == [1, 2, 12]
    assert awards(bounty.tally(results((1, 10**9)), [], HIGHER)) == [MAX_POINTS]


def test_raw_results_rank_by_each_metric_and_then_by_upload():
    measures = Measures({"task": [Metric("a"), Metric("b", "lower"), Metric("c", "lower")]})
    metrics = [(5, 2, 2), (5, 1, 9), (6, 9, 9), (5, 2, 1), (5, 2, 2)]
    plays = [
        Result(9 - n, "task", (Performance(1, n, dict(zip("abc", values, strict=True))),))
        for n, values in enumerate(metrics, 1)
    ]
    assert [row.key for row in FrontierBounty().tally(plays, [], measures).ranked(RESULTS)] == [3, 2, 4, 1, 5]


def test_says_why_it_does_not_suit_a_challenge():
    with pytest.raises(SettingsError, match=r"no metric 'speed'\. It measures: deliveries"):
        FrontierBounty(metric="speed").tables(HIGHER)
    with pytest.raises(SettingsError, match="exactly one problem, not 2"):
        FrontierBounty().tables(Measures({"a": [Metric("x")], "b": [Metric("x")]}))
