"""Mistakes in a competition file."""

from datetime import UTC, datetime

import pytest

from competitions.models import Competition
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from scoring.plugin import SettingsError

pytestmark = pytest.mark.django_db

FILE = """
version = 1
slug = "cup"
title = "Cup"
time_zone = "Europe/Madrid"

[scoring]
plugin = "best-score"

[schedule]
plugin = "on-submission"

[[problems]]
slug = "warehouse"
plugin = "warehouse"

[[phases]]
slug = "main"
title = "Main"
"""
MARCH = "starts_at = 2031-03-05T09:00:00\nminutes = 240\n"


def imported_phase(text):
    return create_competition(Definition.parse(text.encode())).phases.get()


def refusal_of(text):
    with pytest.raises(SettingsError) as refusal:
        imported_phase(text)
    assert not Competition.objects.exists()
    return str(refusal.value)


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2031-03-05 18:00", (2031, 3, 5, 17, 0)),
        ('"2031-03-05 18:00"', (2031, 3, 5, 17, 0)),
        ("2031-03-05T00:00:00", (2031, 3, 4, 23, 0)),
        ("2031-10-26T02:30:00+02:00", (2031, 10, 26, 0, 30)),
        ("2031-10-26T02:30:00+01:00", (2031, 10, 26, 1, 30)),
    ],
)
def test_a_deadline_is_the_moment_that_was_written(written, utc):
    assert imported_phase(f"{FILE}ends_at = {written}").ends_at == datetime(*utc, tzinfo=UTC)


@pytest.mark.parametrize("key", ["starts_at", "ends_at", "board_frozen_at"])
@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("2031-03-05", "2031-03-05 has no time of day"),
        ('"2031-03-05"', "2031-03-05 has no time of day"),
        ('"05/03/2031 18:00"', "Write a date and a time"),
        ("18:00:00", "Write a date and a time"),
        ("2031-03-30T02:30:00", "02:30 does not exist that day in Europe/Madrid"),
        ("2031-10-26T02:30:00", "02:30 comes twice that day in Europe/Madrid"),
    ],
)
def test_a_time_that_would_have_to_be_guessed_is_refused_with_its_key(key, written, cause):
    assert f"In the phase 'main': {key}: {cause}" in refusal_of(f"{FILE}{key} = {written}")


@pytest.mark.parametrize(
    ("freeze", "cause"),
    [
        (
            "2030-03-05T12:00:00",
            "The board cannot freeze before the phase starts, 5 Mar 2031, 09:00:00 UTC+1.",
        ),
        ("2031-03-05T13:00:00", "The board must freeze before the phase ends, 5 Mar 2031, 13:00:00 UTC+1."),
    ],
)
def test_a_freeze_outside_its_phase_is_refused(freeze, cause):
    refusal = refusal_of(f"{FILE}{MARCH}board_frozen_at = {freeze}")
    assert f"board_frozen_at: The freeze is outside its phase. {cause}" in refusal


def test_the_export_of_a_phase_that_was_ended_before_its_freeze_is_imported_without_the_freeze():
    exported = """
        starts_at = 2020-03-01 09:00:00+01:00
        ends_at = 2020-03-01 10:00:36+01:00
        board_frozen_at = 2020-03-01 12:00:00+01:00
    """
    assert imported_phase(FILE + exported).board_frozen_at is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '"Main"',
            '"Main"\ncooldown_secs = 60',
            "'cooldown_secs' is not a key here. Did you mean cooldown_seconds?",
        ),
        ('"Main"', '"Main"\nEnds-At = 1', "Did you mean ends_at?"),
        ('"Main"', '"Main"\nprivate = true', "'private' belongs at the top of the file"),
        ('"Main"', '"Main"\nzzz = 1', "The keys are: slug, title, starts_at"),
        ('"Cup"', '"Cup"\nminutes = 1', "'minutes' belongs under [[phases]]"),
        ("version = 1", 'version = "1"', "version: Input should be 1, not '1'."),
        ("time_zone", "timezone", "Did you mean time_zone?"),
        ("Europe/Madrid", "Madrid", "Did you mean Europe/Madrid?"),
        ("[[phases]]", "[phases]", "Write [[phases]], with double brackets"),
        ("[scoring]", "[[scoring]]", "Write [scoring], with single brackets"),
        ('plugin = "warehouse"', 'plugin = "warehouse"\nticks = 5', "A plugin's settings go into `settings`"),
        ('plugin = "warehouse"', 'plugin = "warehouse"\nsettings = { tiks = 5 }', "Did you mean ticks?"),
        ('title = "Main"', "", "In the phase 'main': title is missing."),
        (
            '"Main"',
            '"Main"\ndaily_limit = "many"',
            "In the phase 'main': daily_limit: Input should be a valid",
        ),
        ('"Cup"', "“Cup”", "The line is: title = “Cup”"),
    ],
)
def test_an_error_names_the_cause_and_the_nearest_valid_key(old, new, message):
    assert message in refusal_of(FILE.replace(old, new))


def test_a_misspelt_key_is_not_reported_as_missing_too():
    assert (
        refusal_of(FILE.replace("[[phases]]", "[[phase]]"))
        == "'phase' is not a key here. Did you mean phases?"
    )
