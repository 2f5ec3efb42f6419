"""Teams' own keys for the model provider. They are stored encrypted, and only the broker gets them."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac

from challenges.contracts.submission_kind import Entry
from challenges.kinds.agent_zip.broker import AgentEntry
from competitions.models import Competition, Submission, Team
from competitions.refusal import Refusal
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.models import Baseline, ProviderKey


def are_allowed(competition: Competition) -> bool:
    challenge = competition.plugins.challenge_of(AgentChallenge)
    return bool(challenge and challenge.own_keys)


def store(team: Team, key: str) -> None:
    """Encrypt and save the team's key. Raises Refusal if the competition does not allow own keys."""
    if not are_allowed(team.competition):
        raise Refusal("own_keys_off", "This competition does not take teams' own keys.")
    ciphertext = _cipher().encrypt(key.encode()).decode()
    ProviderKey.objects.update_or_create(team=team, defaults={"ciphertext": ciphertext})


def forget(team: Team) -> None:
    ProviderKey.objects.filter(team=team).delete()


def is_stored(team: Team) -> bool:
    return ProviderKey.objects.filter(team=team).exists()


def with_broker_settings(entry: Entry, submission: Submission, competition: Competition) -> Entry:
    """Return the entry with its team's key, or with its baseline's model and parameters."""
    if submission.team.is_baseline:
        settings = Baseline.objects.get(submission=submission).model_settings()
        return AgentEntry(entry.filename, entry.content, model_settings=settings)
    if are_allowed(competition) and (own := ProviderKey.objects.filter(team=submission.team).first()):
        key = _cipher().decrypt(own.ciphertext).decode()
        return AgentEntry(entry.filename, entry.content, provider_key=key)
    return entry


def _cipher() -> Fernet:
    """Return a cipher whose key is derived from the server's secret key, which is not in the database."""
    key = salted_hmac("podium.provider-keys", "1", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
