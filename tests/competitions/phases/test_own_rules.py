"""A phase with its own scoring, schedule and settings, which admits only the top of an earlier phase."""

import pytest
from django.test import Client

from competitions.judging import rejudging
from competitions.models import Competition
from competitions.phases import controls, timing
from competitions.setup import definitions
from competitions.setup.competition_file import Definition
from scoring.plugin import SettingsError
from tests.support.admin import change
from tests.support.clock import tick
from tests.support.contest import shouting
from tests.support.entries import claiming
from tests.support.event import Event, work

FILE = """
version = 1
slug = "open"
title = "Open"
scoring = { plugin = "best-score" }
schedule = { plugin = "on-submission" }
problems = [{ slug = "task", plugin = "golf" }]

[[phases]]
slug = "heats"
title = "Heats"
minutes = 60

[[phases]]
slug = "final"
title = "Final"
admits = 2
scoring = { plugin = "latest-score" }
schedule = { plugin = "on-submission", settings = { trial = false } }
problem_settings.task.factor = 10
"""


def created(text=FILE):
    event = Event.__new__(Event)
    event.open(definitions.create_competition(Definition.parse(text.encode())))
    return event


def move_on(event):
    first, second = event.competition.phases.all()
    timing.end_now(first)
    timing.begin_now(second)


def test_a_phase_plays_and_ranks_by_its_own_rules_and_admits_only_the_top(make_event):
    event = created()
    for team, strokes in (("A", 1), ("A", 9), ("B", 2), ("C", 3)):
        event.play(strokes, team)
    assert event.standings("score") == [("A", 1), ("B", 2), ("C", 3)]
    move_on(event)
    assert event.upload(claiming(1), "C").json()["error"]["code"] == "not_admitted"
    played = [event.play(strokes, team) for team, strokes in (("A", 1), ("A", 9), ("B", 2))]
    assert event.standings("score") == [("B", 20), ("A", 90)]
    assert [run.purpose for run in played[0].runs.all()] == ["screen", "score"]
    assert not rejudging.outdated(event.competition).exists()
    assert "Only the top 2 of Heats take part" in Client().get(f"{event.site}rules/").text


def test_nobody_learns_who_is_admitted_before_the_earlier_board_is_revealed(make_event):
    event = created(FILE.replace("admits = 2", "admits = 1\nblind = true"))
    event.play(5, "A")
    controls.freeze_board(event.phase)
    event.play(1, "B")
    move_on(event)
    tick()
    final = event.competition.phases.last()
    errors = [event.upload(claiming(1), team).json()["error"] for team in "AB"]
    assert (errors[0] == errors[1], final.submissions.count()) == (True, 0)
    assert "Heats has results that are hidden" in event.organizer.get("/admin/desk/open/").text
    controls.reveal(event.phase)
    tick()
    work()
    assert [each.team.name for each in final.submissions.all()] == ["B"]


def test_a_phases_own_rules_survive_an_export_and_can_be_changed_in_the_admin(make_event):
    event = created()
    change(
        event.organizer,
        event.competition,
        phases_1_problem_settings="task.factor = 3",
        phases_1_schedule_settings__trial="on",
        phases_1_scoring="",
    )
    exported = definitions.define(Competition.objects.get()).to_toml()
    plugins = Definition.parse(exported.encode()).assembled().in_phase("final")
    assert (plugins.challenges["task"].factor, plugins.schedule.trial, plugins.scoring_name) == (
        3,
        True,
        "best-score",
    )
    assert (
        "Put the problem&#x27;s slug before"
        in change(event.organizer, event.competition, phases_1_problem_settings="factor = 3").text
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("task.factor", "other.factor", "In the phase 'final': There is no problem 'other'"),
        ("task.factor", "task.facter", "In the phase 'final': .* Did you mean factor"),
        (
            "minutes = 60",
            "minutes = 60\nadmits = 1",
            "heats admits only the top teams, so it needs a phase before it",
        ),
        ('"on-submission", settings', '"named-problem", settings', "must name their problem in every phase"),
        ('plugin = "latest-score"', 'plugn = "latest-score"', "scoring.plugin is missing"),
    ],
)
def test_rules_that_cannot_work_are_refused(db, old, new, message):
    with pytest.raises(SettingsError, match=message):
        created(FILE.replace(old, new))


def test_a_seasons_phase_has_its_own_call_budget(season):
    season.competition.phases.update(schedule="windows", schedule_settings={"call_budget": 77})
    definitions.complete(season.competition, "A change.")
    season.play()
    assert (season.team().attempts.get().budget, season.competition.plugins.schedule.call_budget != 77) == (
        77,
        True,
    )


def test_a_phase_on_cases_has_its_own_scoring(contest):
    contest.competition.phases.update(scoring="latest-score")
    definitions.complete(contest.competition, "A change.")
    contest.play(shouting())
    worse = contest.play(shouting(4))
    assert contest.standings("submission") == [("Red", worse.number)]
