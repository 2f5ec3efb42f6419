"""What is shown of an entry that has a result for only some of its cases."""

import pytest
from django.test import Client

from challenges.contracts.faults import EntryFault
from competitions.phases import controls
from leaderboards import downloads
from tests.support.contest import deliver_cases, shouting


@pytest.mark.parametrize("uploads_frozen", [False, True])
def test_an_entry_that_failed_a_case_has_no_score(make_contest, uploads_frozen):
    contest = make_contest(scoring={"plugin": "best-score"})
    if uploads_frozen:
        controls.freeze_board(contest.phase)
    submission = contest.submit(shouting())
    deliver_cases(lambda run: run.input.name != "walrus" or EntryFault("Wrong answer."))
    shown, [row] = contest.read(submission), downloads.submissions(contest.competition)
    assert (shown["status"], shown["score"], shown["board"].get("pass_rate")) == ("failed", None, None)
    assert (row["score"], row.get("pass_rate"), contest.board()["latest"]) == (None, None, [])
    assert "Pass rate" not in contest.browser().get(submission.get_absolute_url()).text


@pytest.mark.parametrize(("scoring", "so_far"), [("best-score", None), ("pass-rate", 50)])
def test_an_unfinished_entry_has_a_score_only_if_the_board_ranks_it(make_contest, scoring, so_far):
    contest = make_contest(scoring={"plugin": scoring})
    contest.submit(shouting())
    deliver_cases(lambda run: True, until="walrus")
    assert Client().get(f"{contest.api}submissions/1/").json()["score"] == so_far
