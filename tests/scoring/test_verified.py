from hypothesis import given
from hypothesis import strategies as st

from scoring.contract import STANDINGS, Measures
from scoring.ledger import (
    CLAIM_ACTIONS,
    Action,
    ClaimStatus,
    Division,
    Performance,
    Result,
    Ruling,
    claim_statuses,
)
from scoring.values import Metric
from scoring.verified import Verified

MEASURES = Measures({"lab": [Metric("criteria_passed")]}, has_claims=True)
CRITERIA = {"a": 1, "b": 2, "c": 5}
CLAIMS = st.tuples(
    st.integers(1, 3),
    st.sampled_from(["x", "y", None]),
    st.sampled_from(list(CRITERIA)),
    st.sampled_from([None, Action.ATTEST, Action.ATTEST, Action.DISPUTE, Action.WITHDRAW]),
)


@given(st.lists(CLAIMS, max_size=15))
def test_each_group_counts_its_own_distinct_verified_briefs_and_their_criteria(claims):
    results, rulings = [], []
    for number, (team, group, brief, action) in enumerate(claims):
        seat = Performance(
            team,
            number,
            {"criteria_passed": CRITERIA[brief]},
            group and Division(group, group),
            subject=brief,
        )
        results.append(Result(number, "lab", (seat,)))
        rulings += [Ruling(100 + number, action, submission=number)] if action else []
    rows = Verified().tally(results, rulings, MEASURES).ranked(STANDINGS)
    expected = {}
    for place in {claim[:2] for claim in claims if claim[1] and claim[3] in (None, Action.ATTEST)}:
        own = [claim[2:] for claim in claims if claim[:2] == place]
        briefs = {brief for brief, action in own if action is Action.ATTEST}
        expected[place] = (
            len(briefs),
            sum(map(CRITERIA.get, briefs)),
            sum(action is None for _, action in own),
            ", ".join(sorted({brief for brief, action in own if action in (None, Action.ATTEST)})),
        )
    assert {(row.team, row.division.key): tuple(row.cells.values()) for row in rows} == expected
    merits = [(row.cells["briefs"], row.cells["criteria"]) for row in rows]
    assert merits == sorted(merits, reverse=True)


@given(st.lists(st.sampled_from(CLAIM_ACTIONS), max_size=8))
def test_only_an_attestation_since_the_last_dispute_verifies_and_a_withdrawal_is_for_good(actions):
    status = claim_statuses(
        Ruling(number, action, submission=1) for number, action in enumerate(actions)
    ).get(1)
    since = "".join(action[0].upper() for action in actions if action not in (Action.SHOW, Action.HIDE))
    assert (status is ClaimStatus.WITHDRAWN) == ("W" in since)
    if "W" not in since:
        since = since.rpartition("D")[2].partition("S")[2] if "D" in since else since
        assert (status is ClaimStatus.VERIFIED) == ("A" in since)
