"""Example teams, which submit a competition's example entries through the API like anyone else."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from challenges.submission import Entry
from competitions.models import Competition, Phase, Team
from competitions.services import baselines, submissions, teams
from podium.client import Client


def example_entries(competition: Competition) -> list[Path]:
    challenges = competition.format.challenges.values()
    return list(dict.fromkeys(example for challenge in challenges for example in challenge.examples))


def enter_baseline(phase: Phase) -> None:
    """The weakest example, where there can be baselines and there is none yet."""
    challenge = phase.competition.format.case_challenge
    is_due = not phase.submissions.filter(team__is_baseline=True).exists() and not submissions.lack_of_cases(
        phase
    )
    for example in challenge.examples[:1] if challenge and is_due and not phase.final_started_at else ():
        baselines.add(phase, "Starter kit", Entry.read(example))


@contextmanager
def example_client(address: str, competition: Competition, example: str) -> Iterator[Client]:
    """A client for the team of this example, with a token that lasts no longer."""
    name = f"Example: {example.replace('_', ' ')}"
    token = teams.issue_token(Team.objects.get_or_create(competition=competition, name=name)[0])
    try:
        with closing(Client(address, competition.slug, token)) as client:
            yield client
    finally:
        teams.revoke_token(token)


def outcome_of(submission: dict[str, Any]) -> str:
    if submission["claim_status"] and submission["status"] == "succeeded":
        return "passed the machine checks"
    score = submission["score"]
    return f"{submission['status']}{'' if score is None else f', score {round(score, 3)}'}"
