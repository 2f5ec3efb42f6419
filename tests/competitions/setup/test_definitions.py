import re
from datetime import UTC, datetime, timedelta

import pytest

from competitions.models import Competition
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition, define
from scoring.plugin import SettingsError

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]

TOML = """
version = 1
slug = "cup"
title = "Copa de Logroño"
time_zone = "Europe/Madrid"
submission = { plugin = "python-file" }
scoring = { plugin = "best-score" }
schedule = { plugin = "on-submission" }
problems = [{ slug = "floor", plugin = "warehouse", settings = { ticks = 50 } }]

[[phases]]
slug = "first"
title = "First"
starts_at = 2026-03-29 01:00:00
minutes = 120
seeds = ["typed", 7]

[[phases]]
slug = "second"
title = "Second"
"""


def create(text, encoding="utf-8"):
    return create_competition(Definition.parse(text.encode(encoding)))


def test_the_frontier_preset_has_the_real_events_rules_and_random_seeds():
    competition = create_competition(Definition.load("frontier"))
    phase = competition.phases.get()
    assert phase.ends_at - phase.starts_at == timedelta(hours=4)
    assert (phase.cooldown_seconds, phase.failure_limit, phase.source_audience) == (1800, 3, "public")
    assert len({seed for seed in phase.seeds if re.fullmatch("[0-9a-f]{32}", seed)}) == 3
    limits = competition.plugins.challenges["warehouse"].limits()
    assert (limits.wall_seconds, limits.cpus, limits.memory_mb) == (240, 2, 2048)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_times_are_in_the_competitions_zone_across_a_change_of_clocks(encoding):
    competition = create(TOML.replace("\n", "\r\n"), encoding)
    first, second = competition.phases.all()
    assert (competition.title, first.seeds) == ("Copa de Logroño", ["typed", "7"])
    assert [first.starts_at, first.ends_at] == [datetime(2026, 3, 29, hour, tzinfo=UTC) for hour in (0, 2)]
    assert (second.starts_at, second.ends_at) == (first.ends_at, None)


def test_an_export_imports_again_and_holds_seeds_only_if_asked():
    competition = create(TOML)
    assert "typed" not in define(competition).to_toml()
    exported = define(competition, with_seeds=True).to_toml()
    copy = create(exported.replace('"cup"', '"copy"'))
    assert define(copy, with_seeds=True).to_toml() == exported.replace('"cup"', '"copy"')
    assert copy.phases.first().seeds == ["typed", "7"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "version: Input should be 1"),
        ("version = 1", "version = ", "not valid TOML.*line 2"),
        ('"cup"', '"the cup"', "competition 'the cup': slug: Enter a valid"),
        ("Madrid", "Atlantis", "not a time zone"),
        ('"best-score"', '"elo"', "No scoring 'elo' is installed. There is: best-score"),
        ('"best-score" }', '"best-score", settings = { metric = "speed" } }', "no metric 'speed'"),
        ('"python-file" }', '"python-file", settings = { adapter = "x" } }', "no setting 'adapter'"),
        ("ticks = 50", "ticks = 0", "challenge 'warehouse': ticks: Input should be greater"),
        ("ticks = 50", "tick = 50", "no setting 'tick'. Did you mean ticks. Its settings are: .*ticks"),
        ("50 } }]", '50 } }, { slug = "b", plugin = "guess" }]', "exactly one problem"),
        ("minutes = 120", "", "phases overlap"),
        ("minutes = 120", "ends_at = 2026-01-01 00:00:00", "must end after it starts"),
        ("minutes = 120", "minutes = 1\ncooldown_seconds = -1", "cooldown_seconds"),
        ("2026-03-29 01:00:00", "20260329", "starts_at: Write a date and a time"),
        ("minutes = 120", "minutes = 1\nseed_count = 3", "either seeds or seed_count"),
        ('"typed"', '"a, b"', "A seed cannot"),
        ('"second"', '"first"', "already exists"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(old, new, cause):
    with pytest.raises(SettingsError, match=cause):
        create(TOML.replace(old, new))
    assert not Competition.objects.exists()
