from collections import Counter

import pytest

from competitions import tasks
from competitions.judging import shares
from competitions.models import Run
from competitions.schedules.contract import Priority


def simulate(slot, lengths, count=20_000):
    """The seconds that each priority gets, if those in `lengths` always have a run of that length waiting."""
    spent = Counter()
    for _ in range(count):
        played = due if (due := slot.due()) in lengths else min(lengths)
        slot.spend(due, played, lengths[played])
        spent[played] += lengths[played]
    return spent


@pytest.mark.parametrize("seconds", [0.1, 60])
def test_each_priority_gets_an_eighth_of_the_time_of_those_above_however_long_its_runs(seconds):
    spent = simulate(shares.Shares(), {Priority.PROMPT: 1, Priority.BULK: 5, Priority.SPARE: seconds})
    assert spent[Priority.BULK] == pytest.approx(spent[Priority.PROMPT] / 8, rel=0.05)
    assert spent[Priority.SPARE] == pytest.approx(
        (spent[Priority.PROMPT] + spent[Priority.BULK]) / 8, rel=0.05
    )


def test_a_priority_with_no_runs_saves_nothing_up():
    simulate(slot := shares.Shares(), {Priority.PROMPT: 1})
    assert simulate(slot, {Priority.PROMPT: 1, Priority.SPARE: 1}, count=18)[Priority.SPARE] <= 3


def test_a_slot_takes_the_lowest_priority_when_it_is_due_though_others_wait(event, monkeypatch):
    waiting = [event.submit(110, team) for team in ("Red", "Blue", "Green")]
    waiting[2].runs.update(priority=Priority.SPARE)
    monkeypatch.setattr(shares, "DUE_SECONDS", 2)
    tasks.shares.spend(None, Priority.BULK, 16)
    tasks.work()
    assert Run.objects.get(state="done").submission == waiting[2]
