"""Example teams, which submit a competition's example entries through the API like anyone else."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from competitions import extensions
from competitions.extensions import Example
from competitions.models import Competition, Team
from competitions.teams import tokens
from podium.client import Client


def example_entries(competition: Competition, *, is_demo: bool = False) -> Sequence[Example]:
    for extension in extensions.of(competition):
        if (own := extension.examples(competition, is_demo)) is not None:
            return own
    is_named = bool(competition.plugins.problem_choices)
    challenges = competition.plugins.challenges.items()
    examples = (
        Example(path, path.stem, name * is_named) for name, each in challenges for path in each.examples
    )
    return list(dict.fromkeys(examples))


def team_name(example: str) -> str:
    return f"Example: {example.replace('_', ' ')}"


@contextmanager
def example_client(address: str, competition: Competition, example: str) -> Iterator[Client]:
    """Yield a client for this example's team. Its token is revoked afterwards."""
    token = tokens.issue_token(
        Team.objects.get_or_create(competition=competition, name=team_name(example))[0]
    )
    try:
        with closing(Client(address, competition.slug, token)) as client:
            yield client
    finally:
        tokens.revoke_token(token)


def outcome_of(submission: dict[str, Any]) -> str:
    if submission["claim_status"] and submission["status"] == "succeeded":
        return "passed the machine checks"
    score, grade = submission["score"], submission["problem"] and submission["grade"].replace("_", " ")
    return f"{grade or submission['status']}{'' if score is None else f', score {round(score, 3)}'}"
