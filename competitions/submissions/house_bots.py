"""A challenge's house bots, as teams with submissions, so that they are played and counted like anyone."""

from challenges.contracts.submission_kind import Entry
from competitions import blobs
from competitions.models import Phase, Team
from competitions.submissions.storing import enter_directly


def house_entries(phase: Phase) -> dict[str, tuple[int, ...]]:
    """By problem, the house bots' submissions. Call it under the competition's lock."""
    return {
        problem: tuple(
            _entered(phase, path.stem, Entry(path.name, path.read_bytes())) for path in each.house_bots
        )
        for problem, each in phase.competition.plugins.challenges.items()
    }


def _entered(phase: Phase, name: str, entry: Entry) -> int:
    """A bot whose file has changed, as by an upgrade, gets a new submission."""
    team, _ = Team.objects.get_or_create(competition=phase.competition, name=name, is_house=True)
    known = team.submissions.filter(digest=blobs.digest_of(entry.content)).first()
    return (known or enter_directly(team, phase, entry)).number
