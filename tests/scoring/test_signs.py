"""Scores that are zero, negative, better when lower, or no number at all."""

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from leaderboards.models import sort_key
from scoring.best_score import BestScore
from scoring.contract import STANDINGS, CaseCounts, Measures
from scoring.frontier_bounty import FrontierBounty
from scoring.ladder_rating import Ladder
from scoring.ledger import Performance, Result
from scoring.pass_rate import PassRate
from scoring.plugin import SettingsError
from scoring.season import Season
from scoring.values import Metric

SCORES = st.lists(st.sampled_from([-1e9, -7, -0.5, 0, 0.25, 3, 1e9]), min_size=2, max_size=5, unique=True)
BETTER = st.sampled_from(["higher", "lower"])


def ranked(scoring, results, better, seats=1):
    measures = Measures({"task": [Metric("value", better)]}, seats)
    scoring.tables(measures)
    rows = scoring.tally(results, [], measures).ranked(STANDINGS)
    assert rows == sorted(rows, key=lambda row: (sort_key(row.order), row.key))  # as the database has them
    return [row.team for row in rows]


def best_first(scores, better):
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=better == "higher")


@given(SCORES, BETTER)
def test_each_scoring_ranks_by_merit(scores, better):
    seats = [Performance(team, team, {"value": score}) for team, score in enumerate(scores)]
    expected = best_first(scores, better)
    results = [Result(place, "task", (seats[team],)) for place, team in enumerate(expected)]
    for scoring in (BestScore(), FrontierBounty(baseline=0), *[Season()] * (better == "higher")):
        assert ranked(scoring, results, better) == expected
    assert ranked(BestScore(), [Result(seat.team, "task", (seat,)) for seat in seats], better) == expected
    assert ranked(Ladder(), [Result(1, "task", tuple(seats), match=1)], better, len(seats)) == expected


@pytest.mark.parametrize("scoring", [Season(), PassRate()])
def test_a_scoring_in_which_playing_less_would_win_refuses_lower_is_better(scoring):
    with pytest.raises(SettingsError, match="higher"):
        scoring.tables(Measures({"task": [Metric("value", "lower"), Metric("time")]}, cases=CaseCounts(1, 1)))


def test_they_show_as_they_are(make_event):
    event = make_event(challenge="golf", scoring={"plugin": "best-score"})
    for score, team in ((3, "Red"), (0, "Blue"), (-2, "Green"), (5, "Blue")):
        event.play(score, team)
    assert event.standings("rank", "score") == [("Green", 1, -2), ("Blue", 2, 0), ("Red", 3, 3)]
    assert all(text in Client().get(event.site).text for text in ("scored 0<", "scored -2<", 'main">0<'))


@pytest.mark.parametrize("gives", ["nothing", "nan", "inf", "-inf", "huge", "text"])
def test_one_that_is_no_finite_number_is_the_challenges_error(golf, gives):
    golf.play(99, "Blue")
    golf.configure(gives=gives)
    submission = golf.play(1)
    assert (submission.status, golf.standings(), submission.runs.last().tries) == (
        "error",
        [("Blue", 1)],
        1,
    )
    assert "not a finite number" in submission.runs.last().trouble
