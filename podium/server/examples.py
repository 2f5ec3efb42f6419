"""Example teams, which submit a competition's example entries through the API like anyone else."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from competitions.models import Competition, Team
from competitions.teams import tokens
from podium.client import Client


def example_entries(competition: Competition) -> list[Path]:
    challenges = competition.plugins.challenges.values()
    return list(dict.fromkeys(example for challenge in challenges for example in challenge.examples))


@contextmanager
def example_client(address: str, competition: Competition, example: str) -> Iterator[Client]:
    """Yield a client for this example's team. Its token is revoked afterwards."""
    name = f"Example: {example.replace('_', ' ')}"
    token = tokens.issue_token(Team.objects.get_or_create(competition=competition, name=name)[0])
    try:
        with closing(Client(address, competition.slug, token)) as client:
            yield client
    finally:
        tokens.revoke_token(token)


def outcome_of(submission: dict[str, Any]) -> str:
    if submission["claim_status"] and submission["status"] == "succeeded":
        return "passed the machine checks"
    score = submission["score"]
    return f"{submission['status']}{'' if score is None else f', score {round(score, 3)}'}"
