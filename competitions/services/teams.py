"""Teams and their tokens."""

import hashlib
import re
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction

from competitions import rates
from competitions.models import Competition, Ledger, Team, Token
from competitions.models.team import new_invitation
from competitions.services.refusal import Refusal

TOKEN_PREFIX = "podium_"  # lets people and secret scanners recognize one


@transaction.atomic
def create_team(competition: Competition, name: str) -> tuple[Team, str]:
    """The new team and its first token. Raises ValidationError."""
    Ledger.lock(competition.pk)
    team = Team(competition=competition, name=name.strip())
    team.full_clean()
    team.save()
    return team, issue_token(team)


def enrol(team: Team) -> Team:
    """Save a new team if its name may be used. Raises Refusal."""
    try:
        team.full_clean()
    except ValidationError as error:
        raise Refusal("invalid", error.messages[0]) from None
    team.save()
    return team


def issue_token(team: Team) -> str:
    """Another token for the team. This is the only time that it can be read."""
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(team=team, digest=token_digest(token))
    return token


def replace_own_tokens(team: Team) -> str:
    """Raises Refusal."""
    limit = f"A team may replace its token {rates.MOST_NEW_TOKENS} times a minute."
    rates.spend(f"new-tokens-{team.pk}", rates.MOST_NEW_TOKENS, limit)
    return replace_tokens(team)


@transaction.atomic
def replace_tokens(team: Team) -> str:
    """The invitation link is replaced too, because whoever had a token could read the link."""
    Ledger.lock(team.competition_id)
    team.tokens.all().delete()
    replace_invitation(team)
    return issue_token(team)


def replace_invitation(team: Team) -> None:
    team.invitation = new_invitation()
    team.save(update_fields=["invitation"])


def revoke_token(token: str) -> None:
    Token.objects.filter(digest=token_digest(token)).delete()


def token_digest(token: str) -> str:
    """Without any quotes or spaces that were copied with it."""
    found = re.search(rf"{TOKEN_PREFIX}[\w-]+", token, re.ASCII)
    return hashlib.sha256((found[0] if found else "").encode()).hexdigest()


def team_with(digest: str) -> Team | None:
    """The team that holds the token with this digest."""
    return Team.objects.filter(tokens__digest=digest, is_pending=False).first()
