from datetime import UTC, datetime, timedelta

import pytest

from competitions.submissions.cooldown_and_limits import Allowance, History, wait_for

NOW = datetime(2026, 6, 1, tzinfo=UTC)
PRESET = Allowance(cooldown_seconds=1800, failure_limit=3, failure_window_seconds=1800, in_flight_limit=1)


def history(in_flight=0, scored=None, failed=()):
    def ago(seconds):
        return NOW - timedelta(seconds=seconds)

    return History(
        in_flight=in_flight, last_scored=scored and ago(scored), failures=[ago(each) for each in failed]
    )


@pytest.mark.parametrize(
    ("past", "expected"),
    [
        (history(), None),
        (history(in_flight=1), ("in_flight", 5)),
        (history(scored=1799.9), ("cooldown", 1)),
        (history(scored=1800), None),
        (history(failed=[10, 20]), None),
        (history(failed=[10, 1700, 20]), ("failure_limit", 100)),
        (history(failed=[10, 1800, 20]), None),
        (history(failed=[10, 20, 30, 1700]), ("failure_limit", 1770)),
        (history(scored=1000, failed=[1, 2, 1700]), ("cooldown", 800)),
    ],
)
def test_the_longest_wait_applies(past, expected):
    wait = wait_for(PRESET, past, NOW)
    assert (wait and (wait.code, wait.seconds)) == expected


def test_zero_turns_a_limit_off():
    nothing = Allowance(cooldown_seconds=0, failure_limit=0, failure_window_seconds=1800, in_flight_limit=0)
    assert wait_for(nothing, history(in_flight=9, scored=1, failed=[1] * 9), NOW) is None
