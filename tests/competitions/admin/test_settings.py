"""Making a competition, and its form."""

import re
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from competitions.models import Competition, Phase, Problem
from competitions.plugins.registry import PRESETS
from competitions.setup import changes
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition, define
from formats.lab.models import Brief
from formats.season.models import SubRound
from tests.support.admin import ADMIN, Form, change
from tests.support.event import work

NEW = f"{ADMIN}competition/add/"


def stored():
    """Return the stored settings as text, so that 1 differs from 1.0."""
    return repr([list(model.objects.values()) for model in (Competition, Problem, Phase, SubRound)])


@pytest.mark.slow
def test_a_new_competition_is_a_draft_until_its_checklist_has_run_the_reference_entries(
    make_event, admin_client
):
    chosen = {"preset": "ladder", "title": "Spring Cup", "time_zone": "Asia/Taipei"}
    assert "Reference runs that are done: 0 of 3" in admin_client.post(NEW, chosen, follow=True).text
    assert "already exists" in admin_client.post(NEW, chosen | {"slug": "spring-cup"}).text
    competition, page = Competition.objects.get(), "/admin/desk/spring-cup/checklist/"
    work()
    assert "All 3 reference runs succeeded" in admin_client.get(page).text
    assert (competition.submissions.count(), competition.results.count(), competition.teams.count()) == (
        0,
        0,
        0,
    )
    change(admin_client, competition, kind_settings__max_bytes="10", problems_0_settings__seats="2")
    assert "has changed since the reference entries ran" in admin_client.get(page).text
    admin_client.post(page, {"action": "check"})
    work()
    assert "Reference runs that failed: 3 of 3" in admin_client.get(page).text

    assert (Client().get("/competitions/spring-cup/").status_code, "Spring" in Client().get("/").text) == (
        404,
        False,
    )
    before = timezone.now().replace(second=0, microsecond=0)
    admin_client.post(page, {"action": "open", "starts_now": "on", "confirmed": "1"})
    assert (
        Client().get("/competitions/spring-cup/").status_code,
        Phase.objects.get().starts_at >= before,
    ) == (200, True)
    admin_client.post(f"{ADMIN}competition/{competition.pk}/delete/", {"post": "yes"})
    assert not Competition.objects.exists()


def test_a_copy_has_the_settings_pages_and_cases_but_new_seeds_and_no_teams(contest, lab, admin_client):
    contest.team()
    contest.competition.pages.create(slug="faq", title="FAQ", text="**Ask** <script>")
    for source in (contest.competition, lab.competition):
        admin_client.post(NEW, {"preset": f"clone:{source.slug}", "title": f"{source.slug} 2"})
    copy = Competition.objects.get(slug="contest-2")
    cases = [sorted(each.phases.get().cases.values_list("digest")) for each in (contest.competition, copy)]
    assert (len(cases[0]), cases[1], copy.teams.count(), copy.is_draft) == (5, cases[0], 0, True)
    assert copy.phases.get().seeds != contest.phase.seeds
    assert (
        "<strong>Ask</strong> &lt;script&gt;" in admin_client.get("/competitions/contest-2/pages/faq/").text
    )
    assert Brief.objects.filter(problem__competition__slug="lab-2").count() == 4


def test_an_exported_file_makes_the_same_competition(event, admin_client):
    event.add_blind_final()
    event.competition.pages.create(slug="faq", title="=1+1", text='Say """hi"""\n\\')
    change(admin_client, event.competition, registration="open", team_size=3, time_zone="Asia/Taipei")
    content = admin_client.get("/admin/desk/event/downloads/competition.toml?seeds").getvalue()
    admin_client.post(
        NEW, {"preset": "lab", "title": "Warehouse Frontier", "file": SimpleUploadedFile("a.toml", content)}
    )
    old, new = (define(each, with_seeds=True) for each in Competition.objects.reverse())
    assert (old.team_size, list(changes.between(old, new))) == (3, ["Slug: event → warehouse-frontier"])
    refused = admin_client.post(
        NEW, {"preset": "lab", "title": "X", "file": SimpleUploadedFile("a.toml", b"a =")}
    )
    assert "not valid TOML" in refused.text


@pytest.mark.parametrize(
    ("preset", "zone"),
    [
        *((name, "Europe/Madrid") for name in PRESETS.names()),
        ("season", "Asia/Taipei"),
    ],
)
@pytest.mark.slow
def test_saving_unchanged_changes_nothing(db, admin_client, preset, zone):
    """In Madrid, 02:30 comes twice that night: the phase starts at the first, and freezes at the second."""
    definition = Definition.load(preset)
    definition.time_zone, definition.rules, phase = zone, "\n  Indented.\n\n", definition.phases[0]
    phase.starts_at, phase.minutes = datetime(2031, 10, 26, 0, 30, 0, 123456, UTC), None
    phase.board_frozen_at, phase.ends_at = (
        datetime(2031, 10, 26, 1, 30, tzinfo=UTC),
        datetime(2032, 4, 1, tzinfo=UTC),
    )
    competition, before = create_competition(definition), stored()
    assert change(admin_client, competition).status_code == 302
    assert (stored(), competition.audit.count()) == (before, 0)
    change(admin_client, competition, description="Other.")
    assert stored() == before.replace(definition.description, "Other.")


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [
        ("2099-07-01T14:00", "2099-07-01T12:00:00+00:00"),
        ("2099-12-01T14:00", "2099-12-01T13:00:00+00:00"),
        ("2031-10-26T02:30", "02:30 comes twice that day in Europe/Madrid"),
        ("2031-03-30T02:30", "02:30 does not exist that day"),
        ("9999-12-31T23:59", "The year 9999 is out of range"),
    ],
)
def test_a_typed_time_is_in_the_zone_that_is_chosen_with_it(event, admin_client, typed, outcome):
    start = event.phase.starts_at
    reply = change(admin_client, event.competition, time_zone="Europe/Madrid", phases_0_ends_at=typed)
    assert (event.phase.starts_at, outcome in reply.text + event.phase.ends_at.isoformat()) == (start, True)


def test_each_kind_of_setting_has_a_field_and_a_change_is_logged_and_cautioned(golf, admin_client):
    golf.play(90)
    page = change(
        admin_client,
        golf.competition,
        problems_0_settings__budget_seconds="2.5",
        problems_0_settings__gives="nan",
        problems_0_settings__note="A note",
        problems_0_settings__extras="a = 1",
        kind_settings__imports="math,  json",
        kind_settings__static_screen=None,
    ).url
    shown, competition = admin_client.get(page).text, Competition.objects.get()
    assert "The time that an entry has for a whole run." in shown
    assert "with other settings, data or versions, and still count: 1." in shown
    typed = {"budget_seconds": 2.5, "gives": "nan", "note": "A note", "extras": {"a": 1}}
    assert competition.problems.get().settings == {"factor": 1, "least": -1000, **typed}
    assert (competition.kind_settings["imports"], competition.kind_settings["static_screen"]) == (
        ["math", "json"],
        False,
    )
    assert "Gives: score → nan" in competition.audit.get().what
    change(admin_client, competition, problems_0_settings__note="")
    assert competition.problems.get().settings["note"] is None


def test_changing_the_scoring_recomputes_the_board(event, admin_client):
    event.play(110)
    change(admin_client, event.competition, scoring_settings__baseline="108")
    assert event.standings() == [("Red", 3)]
    change(admin_client, event.competition, scoring="best-score")
    assert (event.standings("score"), Competition.objects.get().scoring_settings) == (
        [("Red", 110)],
        {"metric": ""},
    )


SECOND = {
    "phases-TOTAL_FORMS": 2,
    "phases_1_slug": "two",
    "phases_1_title": "Two",
    "phases_1_source_audience": "owner",
}
SECOND |= {
    f"phases_1_{name}": 0
    for name in ("cooldown_seconds", "failure_limit", "in_flight_limit", "daily_limit", "total_limit")
}
SECOND |= {"phases_1_failure_window_seconds": 60}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scoring_settings__baseline": "much"}, "Enter a number"),
        ({"scoring_settings__baseline": "inf"}, "Enter a number"),
        ({"scoring_settings__metric": "speed"}, "has no metric"),
        ({"scoring": "ladder"}, "at least two seats"),
        ({"scoring": "pass-rate"}, "needs a challenge that is played on cases"),
        ({"schedule": "each-case"}, "task is not played on cases"),
        ({"kind": "agent-zip"}, "does not take the submission kind"),
        ({"problems_0_challenge": "shout"}, "does not take the submission kind"),
        ({"problems_0_settings__budget_seconds": "-1"}, "Input should be greater than 0"),
        ({"problems_0_DELETE": "on"}, "at least one problem"),
        ({"kind_settings__libraries": "no-such"}, "no-such, but it is not installed"),
        ({"registration": "open", "is_private": "on"}, "must be invite only"),
        ({"phases_0_seeds": "a,a"}, "listed twice"),
        ({"phases_0_failure_window_seconds": 10**11}, "less than or equal to"),
        ({"phases_0_DELETE": "on"}, "at least one phase"),
        ({"phases_0_ends_at": "2001-01-01T00:00"}, "must end after it starts"),
        ({"phases_0_is_blind": "on"}, "needs a phase before it"),
        (
            {**SECOND, "phases_0_ends_at": "2099-01-02T00:00", "phases_1_starts_at": "2099-01-01T00:00"},
            "main must end by the time that two starts, 1 Jan 2099, 00:00:00",
        ),
    ],
)
@pytest.mark.slow
def test_settings_that_cannot_work_are_refused_with_the_reason(event, admin_client, changes, cause):
    before = stored()
    assert cause in change(admin_client, event.competition, **changes).text
    assert stored() == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"phases_0_source_audience": "public"}, "the source audience must be owner"),
        (
            {
                **SECOND,
                "phases_0_ends_at": "2099-01-01T00:00",
                "phases_1_starts_at": "2099-01-01T00:00",
                "phases_1_is_blind": "on",
            },
            "cannot be played again",
        ),
    ],
)
def test_what_claims_cannot_have_is_refused(lab, admin_client, changes, cause):
    before = stored()
    assert (cause in change(admin_client, lab.competition, **changes).text, stored()) == (True, before)


@pytest.mark.slow
def test_seeds_may_be_typed_or_drawn_until_the_first_submission(event, admin_client):
    assert (
        "which teams know"
        in admin_client.get(change(admin_client, event.competition, phases_0_seeds="public").url).text
    )
    change(admin_client, event.competition, phases_0_seeds="")
    assert re.fullmatch("[0-9a-f]{32}", event.phase.seeds[0])
    assert event.competition.audit.first().what.endswith(": Hidden seeds: changed")
    change(admin_client, event.competition, phases_0_seeds=" a \r\n\r\nb, d")
    event.submit(101)
    change(admin_client, event.competition, phases_0_seeds="c")
    assert event.phase.seeds == ["a", "b", "d"]


def test_a_page_that_was_opened_before_a_freeze_does_not_lift_it(event, admin_client):
    old = Form(admin_client.get(route := f"{ADMIN}competition/{event.competition.pk}/change/").text).values
    event.press("", "freeze_board")
    reply = admin_client.post(route, old | {"description": "Typed."})
    assert ("Nothing was saved" in reply.text, 'value="Typed."' in reply.text) == (True, True)
    assert event.phase.board_frozen_at
