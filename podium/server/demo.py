"""A competition from each preset, with its example entries going in while you watch."""

import itertools
import logging

from competitions.definition import Definition, preset_names
from competitions.models import Competition, Team
from competitions.services import teams
from competitions.services.definitions import create_competition
from podium.client import ApiError
from podium.server.examples import example_client, example_entries
from podium.server.supervisor import Server

COOLDOWN_SECONDS = 10
SECONDS_BETWEEN_ENTRIES = 8
YOUR_TEAM = "Your team"

logger = logging.getLogger(__name__)


def competitions() -> list[Competition]:
    """The demo's competitions, made now unless an earlier start made them."""
    definitions = (Definition.load(preset) for preset in preset_names())
    return [Competition.objects.filter(slug=each.slug).first() or _create(each) for each in definitions]


def _create(definition: Definition) -> Competition:
    """One phase, open for good, with limits that invite trying things."""
    definition.phases = [phase := definition.phases[0]]
    phase.minutes = phase.starts_at = phase.ends_at = None
    phase.cooldown_seconds = min(phase.cooldown_seconds, COOLDOWN_SECONDS)
    phase.failure_limit = 0
    return create_competition(definition)


def your_token(competition: Competition) -> str:
    """A new one at each start, since none can be read back. Earlier ones keep working."""
    return teams.issue_token(Team.objects.get_or_create(competition=competition, name=YOUR_TEAM)[0])


def feed(server: Server, demos: list[Competition]) -> None:
    """Submit the examples that are not in yet, slowly enough to watch."""
    queues = [[(competition, example) for example in example_entries(competition)] for competition in demos]
    for competition, example in filter(None, itertools.chain(*itertools.zip_longest(*queues))):
        key = f"demo-{example.name}"
        if competition.submissions.filter(idempotency_key=key).exists():
            continue
        for _ in range(SECONDS_BETWEEN_ENTRIES * 4):
            server.tend(0.25)
        try:
            with example_client(server.address, competition, example) as client:
                done = client.verdict(client.submit(example, key), server.tend)
        except ApiError as error:
            logger.warning("The example %s was not submitted. %s", example.name, error)
        else:
            print(f"{done['team']}: {done['status']}, score {done['score']}", flush=True)
