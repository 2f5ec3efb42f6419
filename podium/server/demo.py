"""The demo: a competition for each preset, whose example entries are submitted while you watch."""

import itertools
import logging
import math
import threading

from django.db import transaction

from competitions import extensions
from competitions.models import Competition
from competitions.refusal import Refusal
from competitions.setup.competition_file import Definition, usable_presets
from competitions.setup.definitions import create_hurried
from competitions.teams import tokens
from podium.client import ApiError
from podium.data import SetupError
from podium.server.examples import example_client, example_entries, outcome_of, team_name
from podium.server.supervisor import Server

COOLDOWN_SECONDS = 10
SECONDS_BETWEEN_ENTRIES = 6  # in each competition
SECONDS_BETWEEN_ROUNDS = 15
YOUR_TEAM = "Your team"

logger = logging.getLogger(__name__)


def competitions() -> list[Competition]:
    """Return the demo's competitions, shortest first, creating any that are missing.

    Raises SetupError if the data folder belongs to a real server.
    """
    demos = Competition.objects.filter(teams__name=YOUR_TEAM, slug__in=usable_presets())
    real = Competition.objects.exclude(pk__in=demos)
    if not demos.exists() and (first := real.first()):
        raise SetupError(
            f"This data has a real competition, {first.slug}, so a demo is not added to it. "
            "Give the demo a folder of its own with --data."
        )
    definitions = sorted(usable_presets().values(), key=lambda each: each.phases[0].minutes or math.inf)
    free = (each for each in definitions if not real.filter(slug=each.slug).exists())
    made = (demos.filter(slug=each.slug).first() or _create(each) for each in free)
    return [each for each in made if not each.stoppage]


@transaction.atomic
def _create(definition: Definition) -> Competition:
    """Create a competition with relaxed limits. It has one phase, which never closes unless stages follow."""
    phase, plugins = definition.phases[0], definition.assembled()
    if not any(each.plays_earlier_entries for each in plugins.schedules):
        definition.phases = [phase]
        phase.minutes = phase.starts_at = phase.ends_at = phase.freeze_minutes = None
    phase.cooldown_seconds = min(phase.cooldown_seconds, COOLDOWN_SECONDS)
    phase.failure_limit = phase.daily_limit = phase.total_limit = 0
    competition = create_hurried(definition, SECONDS_BETWEEN_ROUNDS)
    competition.teams.create(name=YOUR_TEAM)  # this team also marks the competition as a demo
    return competition


def your_token(competition: Competition) -> str:
    """Issue a new token, because stored tokens cannot be read back. Earlier tokens keep working."""
    return tokens.issue_token(competition.teams.get(name=YOUR_TEAM))


def start_feeding(server: Server, demos: list[Competition]) -> None:
    """Submit the examples from a thread, so that the main thread can restart a dead web process meanwhile."""
    threading.Thread(target=_feed, args=(server, demos), daemon=True).start()


def _feed(server: Server, demos: list[Competition]) -> None:
    """Submit the examples that have not been submitted yet, slowly enough to watch."""
    queues = [
        [(competition, example) for example in example_entries(competition, is_demo=True)]
        for competition in demos
    ]
    for competition, example in filter(None, itertools.chain(*itertools.zip_longest(*queues))):
        path = example.path
        key = "-".join(filter(None, ("demo", example.problem, path.name)))
        if competition.submissions.filter(idempotency_key=key, team__name=team_name(example.team)).exists():
            continue
        if server.stopping.wait(SECONDS_BETWEEN_ENTRIES / sum(map(bool, queues))):
            return
        try:
            with example_client(server.address, competition, example.team) as client:
                done = client.verdict(client.submit(path, key, example.problem))
                for extension in extensions.of(competition):
                    extension.after_example(competition, path, done["id"], client)
        except (ApiError, Refusal) as error:
            if not server.stopping.is_set():
                logger.warning("The example %s was not submitted. %s", path.name, error)
        else:
            print(f"{competition.slug}: {done['team']} {outcome_of(done)}", flush=True)
