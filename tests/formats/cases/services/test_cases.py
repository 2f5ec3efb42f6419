"""A submission's way through its cases."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from competitions import tasks
from competitions.judging import referee, runs
from competitions.models import Run
from competitions.phases import controls
from competitions.plugins.plugin_set import Choice
from competitions.refusal import Refusal
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import cautions, create_competition
from competitions.setup.policy_versions import Unannounced
from formats.cases.contracts.case import CaseError
from formats.cases.services import cases
from leaderboards import recomputing
from sandboxing import runtime
from scoring.plugin import SettingsError
from tests.support.agents import agent
from tests.support.contest import BROKERED, CALL, collection, shouting
from tests.support.event import work

pytestmark = pytest.mark.both_databases


def test_an_entry_is_run_on_each_case_and_one_that_goes_wrong_stays_in_the_denominator(contest):
    red, blue = contest.play(shouting(4)), contest.play(shouting(first="assert word != 'vole'"), "Blue")
    assert contest.outcomes(red) == {"D1": "succeeded", "V1": "succeeded", "V2": "failed"}
    assert contest.outcomes(blue) == {"D1": "succeeded", "V1": "agent_error", "V2": "succeeded"}
    assert sorted(contest.standings("score", "failed", "agent_error", "entry")) == [
        ("Blue", 50, 0, 1, blue.digest[:8]),
        ("Red", 50, 1, 0, red.digest[:8]),
    ]
    shown = contest.read(red)
    assert (shown["status"], shown["score"], shown["label"]) == ("succeeded", 50, "probe 1.10")
    assert shown["progress"] == {"done": 3, "total": 3, "passed": 2, "infrastructure_errors": 0}


def test_an_agent_that_crashes_on_the_smoke_case_goes_no_further_and_reads_why(contest):
    shown = contest.read(contest.play(agent("import nothing")))
    assert (shown["status"], shown["verdict"]) == ("failed", "The agent crashed. Exit code 1.")
    assert "No module named 'nothing'" in shown["runs"][-1]["log"]
    assert (Run.objects.count(), contest.standings()) == (2, [])


def test_smoke_cases_go_first_then_validation_and_a_team_waits_at_its_limit(make_contest):
    contest = make_contest(schedule={"parallel": 1})
    for team in ("Red", "Blue"):
        contest.submit(shouting(), team)
    for _ in range(4):  # screening and the smoke case of each
        tasks.work()
    order = []
    while batch := list(iter(runs.claim, None)):
        order.append([(run.submission.team.name, run.input.label) for run in batch])
        assert contest.board()["under_way"][0]["done"] == len(order) - 1
        for run in batch:
            referee.judge(run, tasks.sandbox())
    assert order == [[("Red", label), ("Blue", label)] for label in ("V1", "V2", "D1")]


def test_an_infrastructure_error_is_retried_twice_and_keeps_the_score_from_being_final(
    make_contest, monkeypatch, time_machine
):
    contest = make_contest(settings=BROKERED)
    submission = contest.submit(
        shouting(first=f"if word == 'walrus' and 'OPENAI_BASE_URL' in os.environ: {CALL}")
    )
    for _ in range(5):  # no provider is configured
        work()
        time_machine.move_to(timezone.now() + timedelta(minutes=1))
    broken, shown = Run.objects.get(state="broken"), contest.read(submission, "Rival")
    assert (broken.tries, contest.outcomes(submission)["V2"]) == (3, "infrastructure_error")
    assert (shown["status"], "not final" in shown["verdict"]) == ("error", True)
    assert contest.standings("score", "provisional") == [("Red", 50, True)]
    controls.freeze(contest.phase)
    with pytest.raises(Refusal, match="open infrastructure error"):
        controls.start_final(contest.phase)
    contest.competition.problems.update(settings={})
    runs.retry(broken)
    work()
    assert contest.standings("score", "provisional") == [("Red", 100, False)]


def test_three_a_day_go_by_the_competitions_own_midnight(make_contest, time_machine):
    time_machine.move_to(datetime(2027, 3, 27, 22, 30, tzinfo=UTC), tick=False)
    contest = make_contest(in_flight_limit=0)
    contest.competition.time_zone = "Europe/Madrid"
    contest.competition.save()

    def uploads():
        replies = [contest.upload(shouting()) for _ in range(4)]
        assert [reply.status_code for reply in replies] == [201, 201, 201, 429]
        return replies[-1].json()["error"]["code"], int(replies[-1]["Retry-After"])

    assert uploads() == ("daily_limit", 1800)
    time_machine.shift(1800)
    assert uploads() == ("daily_limit", 23 * 3600)  # the clocks go forward that night


def test_changing_the_cases_is_announced_and_reaches_the_entries_that_are_in(contest):
    submission, more = contest.play(shouting(4)), collection(validation=["vole", "yak"])
    with pytest.raises(Unannounced, match=r"main\.validation_cases makes version 2"):
        cases.add(contest.phase, more)
    assert contest.phase.cases.count() == 5
    done = cases.add(contest.phase, more, announcement="One more.")
    assert done == "Cases added: 1. Withdrawn: 0. Already there: 1."
    assert contest.standings("score", "provisional") == [("Red", 100 / 3, True)]
    work()
    assert (contest.standings("score"), contest.board()["announcement"]) == ([("Red", 200 / 3)], "One more.")
    cases.withdraw(contest.phase, [contest.phase.cases.get(name="walrus")], "It was flawed.")
    assert contest.outcomes(submission) == {"D1": "succeeded", "V1": "succeeded", "V3": "succeeded"}
    assert recomputing.recompute(contest.phase).ranked("standings")[0].cells["score"] == 100
    assert contest.standings("score") == [("Red", 100)]
    assert "It was flawed." in contest.client().get(f"{contest.site}rules/").text


def test_a_case_that_is_being_run_cannot_be_withdrawn_and_one_that_is_queued_can(make_contest):
    contest = make_contest(schedule={"smoke": False, "development": False})
    submission = contest.submit(shouting())
    tasks.work()
    run = runs.claim()
    with pytest.raises(CaseError, match="V1 vole is being run"):
        cases.withdraw(contest.phase, [run.input], "Gone.")
    referee.judge(run, tasks.sandbox())
    cases.withdraw(contest.phase, [contest.phase.cases.get(name="walrus")], "Gone.")
    assert (contest.read(submission)["status"], contest.standings("score")) == ("succeeded", [("Red", 100)])


def test_recording_a_case_takes_the_same_queries_and_rows_however_many_there_are(make_contest, monkeypatch):
    costs = []
    for count in (3, 60):
        words = {"validation": [f"w{number}" for number in range(count)]}
        make_contest(f"of-{count}", words=words).submit(shouting())
        tasks.work()
        tasks.work()
        with CaptureQueriesContext(connection) as queries:
            tasks.work()
        costs.append(len(queries))
        Run.objects.filter(state="queued").delete()
    assert costs[0] == costs[1]


def test_a_bounty_can_be_paid_on_the_pass_rate(make_contest):
    contest = make_contest(scoring={"plugin": "frontier-bounty", "settings": {"baseline": 0, "step": 50}})
    contest.play(shouting(4))
    assert contest.read(contest.play(shouting(), "Blue"))["points"] == 2
    assert contest.standings("points", "score") == [("Blue", 2, 100), ("Red", 1, 50)]
    assert contest.client().get(f"{contest.api}final-entry/").status_code == 404


def test_with_no_cases_it_takes_no_entries(make_contest):
    contest = make_contest(words=None)
    assert "no validation cases" in contest.upload(shouting()).json()["error"]["message"]


@pytest.mark.parametrize(
    ("preset", "change", "cause"),
    [
        ("agent-zip", {"schedule": Choice(plugin="on-submission")}, "needs a schedule that runs each case"),
        ("frontier", {"schedule": Choice(plugin="each-case")}, "not played on cases"),
        ("frontier", {"scoring": Choice(plugin="pass-rate")}, "played on cases"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused(db, preset, change, cause):
    with pytest.raises(SettingsError, match=cause):
        create_competition(Definition.load(preset).model_copy(update=change))


def test_with_no_compiler_the_c_cases_are_left_out_and_that_is_said(db, tmp_path, monkeypatch):
    (tmp_path / "git").symlink_to("/usr/bin/git")
    monkeypatch.setattr(runtime, "PATH", str(tmp_path))
    competition = create_competition(Definition.load("agent-zip"), is_demo=True)
    caution = cautions(competition)[0]
    assert caution.startswith("With no gcc or make here, 10 cases were left out: hexbytes, linecount")
    assert competition.phases.get().cases.count() == 6


def test_a_first_development_case_does_not_send_a_scored_entry_back_to_its_smoke_case(make_contest):
    contest = make_contest(words={"validation": ["vole"]})
    submission = contest.play(shouting(first="assert word != 'ant'"))
    cases.add(contest.phase, collection(development=["ant"], validation=["yak"]), announcement="More.")
    work()
    assert contest.outcomes(submission) == {"D1": "agent_error", "V1": "succeeded", "V2": "succeeded"}


def test_a_later_phase_does_not_keep_the_public_cases_that_the_first_has_dropped(db):
    definition = Definition.load("agent-zip")
    definition.phases.append(definition.phases[0].model_copy(update={"slug": "second"}))
    first, second = create_competition(definition, is_demo=True).phases.all()
    cases.withdraw(first, list(first.cases.exclude(name="walker")))
    assert [case.name for case in second.cases.filter(is_withdrawn=False)] == ["walker"]
