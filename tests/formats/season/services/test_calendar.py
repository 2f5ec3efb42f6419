import hashlib
import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.test import Client
from icalendar import Calendar

from challenges.office.challenge import Week
from competitions.models import Competition, Phase
from competitions.plugins.plugin_set import Choice
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import cautions, complete, create_competition
from formats.season.models import SubRound
from formats.season.windows_schedule import Windows
from scoring.plugin import SettingsError
from tests.support.commands import invoke
from tests.support.season import INBOX, INSTANT, START, WEEK

pytestmark = pytest.mark.both_databases

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


def change(season, **settings):
    competition = Competition.objects.get()
    competition.schedule_settings |= settings
    complete(competition)
    return {each["round_id"]: each for each in Client().get(f"{season.api}schedule/").json()}


def test_the_presets_pattern():
    first, second, _ = Windows().windows(START, "abc", [])
    assert (first.opens_at, first.closes_at, second.opens_at) == tuple(
        START + n * HOUR for n in (24, 96, 192)
    )
    assert len(first.sub_rounds) == 18
    for index, each in enumerate(first.sub_rounds):
        wave = first.opens_at + index // 3 * 12 * HOUR
        opens = wave + index % 3 * 20 * MINUTE
        assert (each.wave, each.problem, each.opens_at, each.results_at) == (
            index // 3 + 1,
            "abc"[index % 3],
            opens,
            wave + HOUR,
        )
        assert (each.gate_closes_at, each.deadline_at) == (opens + 5 * MINUTE, opens + 15 * MINUTE)


def test_waves_keep_their_time_of_day_when_the_clocks_change_and_never_overlap():
    madrid = ZoneInfo("Europe/Madrid")
    opening = datetime(2031, 3, 28, 18, tzinfo=madrid)  # summer time begins on the 30th
    windows = list(Windows().windows(opening, "abc", []))
    assert {each.opens_at.astimezone(madrid).hour for window in windows for each in window.sub_rounds} == {
        6,
        18,
    }
    assert windows[0].closes_at - windows[0].opens_at == 72 * HOUR
    [hourly] = Windows(window_count=1, waves=24, wave_every_hours=1).windows(opening, "abc", [])
    assert len({each.opens_at for each in hourly.sub_rounds}) == 72


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"schedule": Choice(plugin="windows", settings={"waves": 7})}, "take 73 hours"),
        ({"schedule": Choice(plugin="windows", settings={"join_minutes": 16})}, "cannot be more"),
        ({"schedule": Choice(plugin="windows", settings={"window_count": 10**9})}, "a phase can have 1,000"),
        ({"schedule": Choice(plugin="on-submission")}, "needs a schedule with a calendar"),
    ],
)
def test_a_pattern_or_pairing_that_cannot_work_is_refused(db, changes, reason):
    with pytest.raises(SettingsError, match=reason):
        create_competition(Definition.load("season").model_copy(update=changes))


def test_uploads_cannot_be_scheduled_in_windows(make_event):
    with pytest.raises(SettingsError, match="has no tools"):
        make_event(schedule={"plugin": "windows"})


def test_moving_the_calendar_keeps_commitments_and_spares_a_window_that_was_played_in(season):
    before = change(season)
    later = change(season, lead_hours=30)
    assert all(
        later[key]["commitment"] == each["commitment"] != later[key]["opens_at"] != each["opens_at"]
        for key, each in before.items()
    )
    season.join()
    after = change(season, lead_hours=0, window_every_hours=0, waves=1)
    assert {key: each for key, each in after.items() if each["window"] == 1}.items() < later.items()
    assert (len(after), season.round("s0-2-1-inbox").opens_at) == (9, season.round().window.closes_at)


def test_a_revealed_seed_is_never_played_again(season):
    season.go(season.round().window.closes_at)
    revealed = change(season)[INBOX]["seed"]
    assert change(season, lead_hours=200)[INBOX]["seed"] is None
    assert revealed
    assert not SubRound.objects.filter(seed=revealed).exists()


def test_only_windows_that_fit_the_phase_are_planned(season):
    Phase.objects.update(ends_at=START + 100 * HOUR)
    assert {each["window"] for each in change(season).values()} == {1}


def test_an_instance_that_fails_its_check_stays_shut_and_the_organizer_is_told(season, monkeypatch):
    change(season, call_budget=39)
    assert "Sub-rounds that failed their check, and stay shut: 4" in cautions(Competition.objects.get())[0]
    season.go(season.round().opens_at)
    assert season.call("ck_join", round_id=INBOX)["code"] == "round_cancelled"

    monkeypatch.setattr(Week, "version", "2")  # an upgrade, after the check
    monkeypatch.setattr(Week, "solver", lambda self: lambda opening: iter(()))
    season.go(season.round(WEEK).opens_at)
    assert season.call("ck_join", round_id=WEEK)["code"] == "round_cancelled"
    assert season.call("ck_status")["open_rounds"] == []


def test_a_revealed_seed_verifies_and_regenerates_the_instance_that_was_played(season):
    committed = change(season)[INBOX]["commitment"]
    bot = season.join()
    titles = [item["title"] for item in bot()["items"]]
    season.go(season.round().window.closes_at - INSTANT)
    assert change(season)[INBOX]["seed"] is None
    season.go(season.round().window.closes_at)
    seed = change(season)[INBOX]["seed"]
    assert hashlib.sha256(seed.encode()).hexdigest() == committed
    assert (
        f"podium instance office-inbox {seed} --commitment {committed}"
        in Client().get(f"{season.site}schedule/").text
    )

    done = invoke("instance", "office-inbox", seed, "--commitment", committed)
    items = json.loads(done.stdout)["items"]
    assert [item["title"] for item in items if item["app"] == "mail"][:10] == titles
    wrong = invoke("instance", "office-inbox", seed + "0", "--commitment", committed)
    assert (done.returncode, wrong.returncode, wrong.stdout) == (0, 1, "")


def test_the_calendar_file_has_every_sub_round_and_keeps_a_title_as_text(season):
    Competition.objects.update(title="A;B,C\nEND:VEVENT")
    events = Calendar.from_ical(Client().get(f"{season.api}schedule.ics").content).events
    assert [(event.start, event.end) for event in events] == list(
        SubRound.objects.values_list("opens_at", "deadline_at")
    )
    assert events[0]["summary"].startswith("A;B,C\nEND:VEVENT: inbox")


def test_a_window_that_is_under_way_is_checked_again_too(season):
    season.join()
    assert change(season, call_budget=39)["s0-1-2-inbox"]["cancelled"]
