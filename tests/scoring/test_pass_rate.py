from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.contract import STANDINGS, CaseCounts, Measures
from scoring.frontier_bounty import FrontierBounty
from scoring.ledger import Action, Performance, Result, Ruling
from scoring.pass_rate import PassRate
from scoring.plugin import SettingsError
from scoring.values import Metric

METRICS = [Metric("pass_rate", over_cases="mean"), Metric("seconds", "lower")]
MEASURES = Measures({"task": METRICS}, cases=CaseCounts(live=4, final=2))


def ledger(cases, is_final=False):
    """Build results from (team, submission, passed, seconds) tuples, one for each case."""
    return [
        Result(
            number,
            "task",
            (Performance(team, entry, {"pass_rate": 100 * passed, "seconds": seconds}),),
            is_case=True,
            is_final=is_final,
        )
        for number, (team, entry, passed, seconds) in enumerate(cases, 1)
    ]


def standings(results, rulings=()):
    rows = PassRate().tally(results, rulings, MEASURES).ranked(STANDINGS)
    return [(row.submission, row.cells["score"], row.cells["seconds"]) for row in rows]


ENTRIES = st.lists(
    st.tuples(
        st.integers(1, 3), st.lists(st.tuples(st.booleans(), st.integers(0, 2)), min_size=4, max_size=4)
    ),
    max_size=7,
)


@given(ENTRIES, st.randoms())
def test_teams_rank_by_share_then_time_then_upload_in_whatever_order_their_cases_end(entries, rng):
    cases = [(team, number, *case) for number, (team, played) in enumerate(entries) for case in played]
    rng.shuffle(cases)
    totals = sorted(
        (-25 * sum(passed for passed, _ in played), sum(seconds for _, seconds in played), number, team)
        for number, (team, played) in enumerate(entries)
    )
    best = [each for each in totals if each == next(other for other in totals if other[3] == each[3])]
    assert standings(ledger(cases)) == [(number, -rate, seconds) for rate, seconds, number, _ in best]


def test_a_missing_or_voided_case_stays_in_the_denominator_and_an_unfinished_entry_wins_no_tie():
    results = ledger([(1, 1, True, 1), *[(2, 2, passed, 9) for passed in (True, False, False, False)]])
    assert standings(results) == [(2, 25, 36), (1, 25, 1)]
    assert standings(results, [Ruling(9, Action.VOID, result=3)]) == [(1, 25, 1), (2, 25, 27)]
    finished, unfinished = PassRate().tally(results, (), MEASURES).ranked(STANDINGS)
    assert (PassRate().is_provisional(finished, 1), PassRate().is_provisional(unfinished, 1)) == (False, True)


def test_the_hidden_test_makes_the_final_and_leaves_the_live_board_alone():
    hidden = ledger([(1, 1, False, 1), (1, 1, True, 1), (2, 2, True, 5), (2, 2, True, 5)], is_final=True)
    live = [replace(each, number=each.number + 9) for each in ledger([(1, 1, True, 1)])]
    assert PassRate().tally(live + hidden, (), MEASURES).rows == PassRate().tally(live, (), MEASURES).rows
    assert [(row.team, row.cells["score"]) for row in PassRate().final(live + hidden, MEASURES)] == [
        (2, 100),
        (1, 50),
    ]


def test_a_bounty_is_paid_on_a_pass_rate_once_its_last_case_is_in():
    bounty, results = FrontierBounty(baseline=0, step=25), ledger([(1, 1, each, 1) for each in (1, 1, 0, 1)])
    assert bounty.tally(results[:3], (), MEASURES).ranked(STANDINGS) == []
    assert bounty.tally(results, (), MEASURES).summary == {
        "record": 75,
        "points_paid": 6,
        "counted": 1,
    }


def test_it_refuses_a_challenge_without_cases():
    with pytest.raises(SettingsError, match="played on cases"):
        PassRate().tables(replace(MEASURES, cases=None))
