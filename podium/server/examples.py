"""Example teams, which submit a competition's example entries through the API like anyone else."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from competitions.models import Competition, Team
from competitions.services import teams
from podium.client import Client


def example_entries(competition: Competition) -> list[Path]:
    challenges = competition.format.challenges.values()
    return list(dict.fromkeys(example for challenge in challenges for example in challenge.examples))


@contextmanager
def example_client(address: str, competition: Competition, example: Path) -> Iterator[Client]:
    """A client for the team that submits this example, with a token that lasts no longer."""
    name = f"Example: {example.stem.replace('_', ' ')}"
    token = teams.issue_token(Team.objects.get_or_create(competition=competition, name=name)[0])
    try:
        with closing(Client(address, competition.slug, token)) as client:
            yield client
    finally:
        teams.revoke_token(token)
