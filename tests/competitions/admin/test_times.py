"""Phases' times in the Settings form, and in a copy of a competition."""

import re
import tomllib
from datetime import timedelta

import pytest
from django.utils import timezone

from competitions import audit
from competitions.models import Competition, Phase
from tests.support.admin import ADMIN, Form, change
from tests.support.clock import tick
from tests.support.migrations import run_data_migration
from tests.support.routes import whole_admin

LIMITS = (
    "cooldown_seconds",
    "failure_limit",
    "failure_window_seconds",
    "in_flight_limit",
    "daily_limit",
    "total_limit",
)
BLIND_FINAL = {
    "phases-TOTAL_FORMS": 2,
    "phases_1_title": "Final",
    "phases_1_source_audience": "public",
    "phases_1_is_blind": "on",
    **{f"phases_1_{name}": 0 for name in LIMITS},
}


def typed(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}"


def copied_minutes(event, admin_client):
    """The start, end and freeze of each phase of a new copy, in minutes from its first start."""
    admin_client.post(
        f"{ADMIN}competition/add/", {"preset": f"clone:{event.competition.slug}", "title": "Copy"}
    )
    phases = Competition.objects.get(slug="copy").phases.values_list(
        "starts_at", "ends_at", "board_frozen_at"
    )
    return [[at and (at - phases[0][0]) / timedelta(minutes=1) for at in phase] for phase in phases]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"phases_0_ends_at": "2099-01-02"}, "2099-01-02 has no time of day"),
        ({"phases_0_ends_at": "2099-01-02+02:00"}, "Write a date and a time"),
        ({"phases_0_board_frozen_at": "2001-01-02T10:00"}, "before the phase starts"),
        ({"phases_0_board_frozen_at": "2099-01-02T10:00"}, "must freeze before the phase ends"),
    ],
)
def test_a_time_that_is_unclear_or_outside_its_phase_is_refused(event, admin_client, changes, cause):
    before = Phase.objects.values().get()
    assert cause in change(admin_client, event.competition, **changes).text
    assert Phase.objects.values().get() == before


def test_settings_can_be_saved_after_a_phase_was_ended_before_its_freeze(event, admin_client):
    Phase.objects.update(board_frozen_at=timezone.now() + timedelta(hours=1))
    event.press("", "end_now")
    assert change(admin_client, event.competition, title="Over").status_code == 302


def test_extending_a_phase_that_was_ended_early_keeps_its_freeze_inside_it(event):
    Phase.objects.update(board_frozen_at=(freeze := event.phase.ends_at - timedelta(hours=1)))
    event.press("", "end_now")
    event.press("", "extend", minutes=240)
    assert event.phase.board_frozen_at == freeze


def test_settings_can_be_saved_after_the_seeds_are_revealed(event, admin_client):
    event.press("", "end_now")
    event.press("afterwards/", "reveal_seeds")
    before = Phase.objects.values().get(has_open_seeds=True)
    assert change(admin_client, event.competition, title="Over").status_code == 302
    assert (Competition.objects.get().title, Phase.objects.values().get()) == ("Over", before)


@pytest.mark.slow
def test_a_blind_final_that_is_added_after_the_end_does_not_start_on_save(event, admin_client, time_machine):
    event.play(110)
    time_machine.move_to((end := event.phase.ends_at) + timedelta(hours=1))
    offered = Form(admin_client.get(f"{ADMIN}competition/{event.competition.pk}/change/").text).values
    reply = change(admin_client, event.competition, **BLIND_FINAL, phases_1_starts_at=typed(end))
    assert (Phase.objects.count(), "would start at once" in reply.text) == (1, True)
    assert offered["phases-__prefix__-starts_at"] == ""

    change(admin_client, event.competition, **BLIND_FINAL, phases_1_starts_at=typed(end + timedelta(hours=2)))
    tick()
    assert not Phase.objects.get(slug="final").is_seated
    event.press("?phase=final", "begin_now")
    tick()
    assert change(admin_client, event.competition, phases_1_title="The final").status_code == 302


def test_a_copy_has_neither_the_freeze_nor_the_early_end_of_the_day(event, admin_client, time_machine):
    time_machine.move_to(timedelta(minutes=30))
    event.press("", "freeze_board")
    event.press("", "end_now")
    assert copied_minutes(event, admin_client) == [[0, 240, None]]
    file = admin_client.get("/admin/desk/event/downloads/competition.toml").getvalue()
    [exported] = tomllib.loads(file.decode())["phases"]
    assert exported["ends_at"] - exported["starts_at"] == timedelta(minutes=240)
    assert "board_frozen_at" not in exported


@pytest.mark.slow
def test_a_copy_has_the_times_that_were_last_set_in_settings(event, admin_client, time_machine):
    start = event.phase.starts_at
    change(
        admin_client,
        event.competition,
        **BLIND_FINAL,
        phases_0_board_frozen_at=typed(start + timedelta(minutes=180)),
        phases_1_starts_at=typed(start + timedelta(minutes=250)),
    )
    event.press("", "extend", minutes=45)
    time_machine.move_to(timedelta(minutes=30))
    event.press("", "end_now")
    event.press("?phase=final", "begin_now")
    final_end = Phase.objects.get(slug="final").starts_at + timedelta(minutes=20)
    change(admin_client, event.competition, phases_1_ends_at=typed(final_end))
    assert copied_minutes(event, admin_client) == [[0, 240, 180], [250, 270, None]]


def test_a_copy_of_an_event_from_before_the_upgrade_has_no_freeze_or_end_from_controls(event, admin_client):
    event.press("", "freeze_board")
    event.press("", "end_now")
    Phase.objects.update(planned_times={})
    for text in ("The board is frozen.", "The phase has ended."):  # as release 0.1.0 wrote them
        audit.note(event.competition.pk, "admin", f"{event.phase}: {text}")
    run_data_migration("planned_times")
    assert copied_minutes(event, admin_client) == [[0, None, None]]


@pytest.mark.slow
def test_every_time_on_the_admins_lists_and_pages_has_the_competitions_offset(season, admin_client):
    Competition.objects.update(time_zone="Asia/Kolkata")
    season.play()
    season.go(season.round().results_at)
    season.act_on([season.team()], "disqualify", reason="A test.")
    text = re.sub("<.*?>", " ", whole_admin(admin_client), flags=re.S)
    after_times = set(re.findall(r"2031, \d+:\d\d(?::\d\d)? ?(\S*)", text))
    assert (after_times - {"UTC+5:30", "UTC+5:30."}, bool(after_times)) == (set(), True)
    assert not re.search(r"\d [ap]\.m\.", text)  # Django's own format


def test_a_draft_cannot_be_set_to_start_in_the_past_or_be_opened_once_it_is_over(event, time_machine):
    Competition.objects.update(is_draft=True)
    past = typed(timezone.now() - timedelta(hours=1))
    assert "has passed" in change(event.organizer, event.competition, phases_0_starts_at=past).text
    time_machine.move_to(timezone.now() + timedelta(days=1))
    assert "would be over already" in event.press("checklist/", "open")
