"""The scorings icpc, subtasks and optimize, against their definitions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.board import Board
from scoring.contract import FINAL, STANDINGS, Measures
from scoring.icpc import Icpc
from scoring.ledger import Performance, Result
from scoring.optimize import Optimize
from scoring.subtasks import Subtasks
from scoring.values import Metric

TEAMS, PROBLEMS = st.integers(1, 4), st.sampled_from("AB")


def measures(better="higher"):
    return Measures(dict.fromkeys("AB", (Metric("score", better), Metric("solved"))), started_at=1000)


def result(number, team, problem, score, seconds=0, cases=None, **options):
    seat = Performance(team, number, {"score": score, "solved": score}, cases=cases or {})
    return Result(number, problem, (seat,), entered_at=1000 + seconds, **options)


def counted(scoring, results, given_measures):
    board = Board()
    for each in results:
        scoring.take(board, each, given_measures)
        scoring.finish(board, given_measures)
    return {row.team: row for row in board.ranked(STANDINGS)}


def test_icpc_penalties_first_solves_and_the_last_tie_break():
    tries = [(1, "A", 0, 30), (1, "A", 1, 659), (2, "A", 1, 1200), (1, "A", 0, 1300), (2, "B", 1, 1260)]
    tries += [(3, "B", 0, 1300), (3, "A", 1, 1800), (1, "B", 0, 1900)]
    rows = counted(Icpc(), [result(number, *each) for number, each in enumerate(tries, 1)], measures())
    assert [(team, row.cells["score"], row.cells["penalty"]) for team, row in rows.items()] == [
        (2, 2, 41),
        (1, 1, 30),
        (3, 1, 30),
    ]
    assert [rows[1].cells[f"problem/{each}"] for each in "AB"] == ["\N{BLACK STAR} 10 (2)", "\N{EN DASH} (1)"]
    assert rows[2].cells["problem/A"] == "20 (1)"


@given(st.lists(st.tuples(TEAMS, PROBLEMS, st.integers(0, 1)), min_size=1, max_size=25), st.randoms())
def test_the_order_of_judging_makes_no_difference(tries, dice):
    results = [result(number, *each, seconds=97 * number) for number, each in enumerate(tries, 1)]
    for scoring in (Icpc(), Subtasks()):
        assert counted(scoring, dice.sample(results, len(results)), measures()) == counted(
            scoring, results, measures()
        )


def test_subtasks_adds_each_problems_best_entry():
    results = [result(1, 1, "A", 30), result(2, 1, "A", 10), result(3, 1, "B", 0.1), result(4, 2, "B", 30.1)]
    rows = counted(Subtasks(), results, measures())
    assert (rows[1].cells["score"], rows[1].order, list(Subtasks().entries(rows[1]))) == (
        30.1,
        rows[2].order,
        [1, 3],
    )


@given(
    st.lists(
        st.tuples(TEAMS, PROBLEMS, st.lists(st.none() | st.integers(1, 9), min_size=3, max_size=3)),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(["higher", "lower"]),
    st.sampled_from(["best", "last"]),
)
def test_optimize_equals_its_definition(entries, better, counts):
    def points(problem, scores):
        rivals = [
            [each[2][case] for each in entries if each[1] == problem and each[2][case]] for case in range(3)
        ]
        pairs = [(own, others) for own, others in zip(scores, rivals, strict=True) if own]
        return sum(
            100 * (own / max(others) if better == "higher" else min(others) / own) for own, others in pairs
        )

    results = [
        result(n, team, problem, 0, cases=dict(zip("xyz", scores, strict=True)))
        for n, (team, problem, scores) in enumerate(entries, 1)
    ]
    for team, row in counted(Optimize(counts=counts), results, measures(better)).items():
        own = [
            [points(problem, each[2]) for each in entries if each[:2] == (team, problem)] for problem in "AB"
        ]
        assert row.cells["score"] == pytest.approx(
            sum(max(each) if counts == "best" else each[-1] for each in own if each)
        )


def test_the_final_has_bests_of_its_own_and_leaves_the_standings_alone():
    live = [result(1, 1, "A", 0, cases={"x": 8}), result(2, 2, "A", 0, cases={"x": 4})]
    final = [
        result(3, 1, "A", 0, cases={"x": 1}, is_final=True),
        result(4, 2, "A", 0, cases={"x": 5}, is_final=True),
    ]
    board = Optimize().tally(live + final, (), measures(), with_final=True)
    totals = [[(row.team, row.cells["score"]) for row in board.ranked(key)] for key in (STANDINGS, FINAL)]
    assert totals == [[(1, 100), (2, 50)], [(2, 100), (1, 20)]]
