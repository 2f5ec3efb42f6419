import pytest
from podium_my_plugin import MyPlugin

from podium.plugin import Entry, Game, choose_sandbox, conformance_checks, evaluate


@pytest.mark.parametrize("check", conformance_checks(MyPlugin), ids=str)
def test_it_keeps_to_the_contract(check):
    check.run()


def play(source, **settings):
    entry = Entry("entry.py", source.encode())
    return evaluate(MyPlugin(**settings), Game(seeds=("a",)), [entry], choose_sandbox())


def test_an_empty_bag_is_worth_nothing():
    assert play("def pack(items, capacity): return []").outcome.seats[0] == {"value": 0, "weight": 0}


def test_a_heavy_bag_fails():
    assert (
        play("def pack(items, capacity): return [0, 1]", capacity=1).fault.verdict == "The bag is too heavy."
    )
