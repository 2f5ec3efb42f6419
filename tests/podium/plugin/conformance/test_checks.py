from importlib.metadata import distribution

import pytest

from podium.plugin import Breach, conformance_checks
from podium.plugin.conformance import SUITES, example_game, settings
from tests.podium.plugin.conformance.broken import BROKEN, Declared

GROUPS = [f"podium.{each}" for each in ("challenges", "kinds", "scorings", "schedules")]
BUILT_IN = [
    pytest.param(point, id=point.name, marks=[pytest.mark.slow] * (point.group in GROUPS[:2]))
    for point in distribution("podium").entry_points
    if point.group in GROUPS
]
CASES = [(promise, *case) for promise, cases in BROKEN.items() for case in cases]


def check_of(plugin, promise):
    plugin, challenge = plugin if isinstance(plugin, tuple) else (plugin, None)
    return next(each for each in conformance_checks(plugin, challenge=challenge) if str(each) == promise)


@pytest.mark.parametrize("point", BUILT_IN)
def test_a_built_in_plugin_passes_every_check(point, sandbox):
    checks = conformance_checks(point.load())
    assert len(checks) >= 5
    for check in checks:
        check.run()


@pytest.mark.parametrize(
    ("promise", "plugin", "finding"), CASES, ids=[f"{case[0]}: {case[2]}" for case in CASES]
)
def test_a_check_catches_a_plugin_that_is_broken_in_its_way(promise, plugin, finding, sandbox, monkeypatch):
    if "come to an end" in finding:
        monkeypatch.setattr(example_game, "SPARE_SECONDS", 0.1)
    with pytest.raises(Breach) as caught:
        check_of(plugin, promise).run()
    assert finding in str(caught.value)


def test_every_check_has_such_a_plugin():
    checks = [*settings.CHECKS, *(check for _, own in SUITES.values() for check in own)]
    assert {check.__name__.replace("_", " ") for check in checks} == BROKEN.keys()


def test_a_seed_that_is_declared_public_may_reach_the_entry(sandbox):
    assert check_of(Declared, "it keeps its secrets").run() is None
