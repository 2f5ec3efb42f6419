"""Entries whose results stop counting: cancelled ones, and void ones in a final."""

import pytest
from django.test import Client

from competitions.judging import runs
from competitions.phases import controls
from leaderboards import recomputing
from tests.support.clock import tick
from tests.support.contest import deliver_cases, shouting
from tests.support.event import work
from tests.support.rejudge import applied


@pytest.mark.parametrize("is_played_first", [True, False])
def test_the_copy_of_a_void_entry_cannot_win_a_blind_final(event, time_machine, is_played_first):
    final = event.add_blind_final()
    cheat = event.play(900)
    event.play(110, "Blue")
    time_machine.move_to(final.starts_at)
    tick()
    if is_played_first:
        work()
        applied(event)  # which must make no difference
        event.press("", "reveal")
    event.act_on([cheat], "void", reason="x")
    work()
    event.press("", "reveal")
    copy = final.submissions.get(team=event.team())
    assert event.standings() == [("Blue", 55)]
    assert "voided the entry that this is a copy of" in event.read(copy)["set_aside"]
    event.act_on([cheat], "restore", reason="x")
    assert (event.standings("score"), event.read(copy)["set_aside"]) == ([("Red", 900), ("Blue", 110)], "")


def test_an_entry_that_is_voided_while_the_final_runs_is_not_in_it(contest):
    cheat, _ = (contest.submit(shouting(), team) for team in ("Red", "Blue"))
    deliver_cases(lambda run: True)
    controls.freeze(contest.phase)
    controls.start_final(contest.phase)
    contest.act_on([cheat], "void", reason="x")
    deliver_cases(lambda run: True)
    controls.publish_final(contest.phase)
    assert [row["team"] for row in contest.board()["tables"]["final"]["rows"]] == ["Blue"]


def test_the_finished_cases_of_a_cancelled_entry_count_only_if_it_is_retried(contest):
    submission = contest.submit(shouting())
    deliver_cases(lambda run: True, until="walrus")
    assert contest.standings("score") == [("Red", 50)]
    contest.act_on([submission], "cancel")
    assert (contest.standings("score"), contest.read(submission)["score"]) == ([], None)
    assert (recomputing.recompute(contest.phase).rows, contest.board()["latest"]) == ({}, [])
    assert contest.put("final-entry", submission=submission.number).status_code == 400
    runs.retry(submission.runs.filter(state="cancelled").first())
    assert contest.standings("score") == [("Red", 50)]


def test_an_entry_that_is_voided_halfway_gains_nothing_from_its_other_cases(contest):
    submission = contest.submit(shouting())
    deliver_cases(lambda run: True, until="walrus")
    contest.act_on([submission], "void", reason="x")
    work()
    assert Client().get(f"{contest.api}leaderboard/").json()["tables"]["standings"]["rows"] == []
