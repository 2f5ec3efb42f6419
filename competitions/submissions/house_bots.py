"""Enters a challenge's house bots as teams with submissions, so that they are played like any other."""

from pathlib import Path

from challenges.contracts.submission_kind import Entry
from competitions import blobs
from competitions.models import Phase, Team
from competitions.submissions.storing import enter_directly


def house_entries(phase: Phase) -> dict[str, tuple[int, ...]]:
    """Return the house bots' submission numbers, by problem. Call this under the competition's lock."""
    challenges = phase.plugins.challenges
    return {name: tuple(_enter(phase, path) for path in each.house_bots) for name, each in challenges.items()}


def _enter(phase: Phase, path: Path) -> int:
    """Return the bot's submission number. If its file has changed, as in an upgrade, make a new one."""
    entry = Entry(path.name, path.read_bytes())
    team, _ = Team.objects.get_or_create(competition=phase.competition, name=path.stem, is_house=True)
    known = team.submissions.filter(digest=blobs.digest_of(entry.content)).first()
    return (known or enter_directly(team, phase, entry)).number
