"""During a freeze, what a team is told of its own entries is the same whatever its rivals submit."""

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from competitions.judging import runs
from competitions.models import Run
from competitions.phases import controls
from tests.support.event import work

pytestmark = pytest.mark.both_databases

AGAINST_THE_HOUSE = {"challenge": "auction", "settings": {"seats": 2}, "scoring": {"plugin": "best-score"}}


@pytest.mark.parametrize("setup", [{}, AGAINST_THE_HOUSE])
def test_numbers_and_queue_positions_do_not_count_hidden_entries(make_event, time_machine, setup):
    event = make_event(**setup, in_flight_limit=0)
    time_machine.move_to(timezone.now(), tick=False)
    event.team("Blue")
    first = event.play(101)
    time_machine.shift(1)
    controls.freeze_board(event.phase)
    frozen_at, told = timezone.now(), []
    for hidden_entries in (0, 3):
        time_machine.move_to(frozen_at, tick=False)
        with transaction.atomic():
            for _ in range(hidden_entries):
                time_machine.shift(1)
                event.play(102, "Blue")
                event.submit(103, "Blue")
            time_machine.shift(60 - hidden_entries)
            shown = event.read(own := event.submit(104))
            time_machine.shift(1)
            for run in Run.objects.filter(submission__team__name="Blue", state="queued"):
                runs.cancel(run)
            work()
            told.append((shown["id"], shown["queue_position"], [run.match for run in own.runs.all()]))
            transaction.set_rollback(True)
    assert told[0] == told[1]
    assert told[0][0] > first.number


def test_after_the_reveal_numbers_go_up_by_one_and_the_metrics_count_entries(event, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    controls.freeze_board(event.phase)
    time_machine.shift(60)
    numbers = [event.play(101).number]
    controls.reveal(event.phase)
    time_machine.shift(60)
    assert [*numbers, event.play(102).number] == [601, 602]
    assert 'podium_submissions_total{competition="event"} 2.0' in Client().get("/metrics").text
