"""Teams and their tokens."""

import hashlib
import secrets

from django.db import transaction

from competitions.models import Competition, Team, Token

TOKEN_PREFIX = "podium_"  # lets people and secret scanners recognize one


@transaction.atomic
def create_team(competition: Competition, name: str) -> tuple[Team, str]:
    """The new team and its first token. Raises ValidationError."""
    team = Team(competition=competition, name=name.strip())
    team.full_clean()
    team.save()
    return team, issue_token(team)


def issue_token(team: Team) -> str:
    """Another token for the team. This is the only time that it can be read."""
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(team=team, digest=token_digest(token))
    return token


@transaction.atomic
def replace_tokens(team: Team) -> str:
    team.tokens.all().delete()
    return issue_token(team)


def revoke_token(token: str) -> None:
    Token.objects.filter(digest=token_digest(token)).delete()


def token_digest(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def team_with(digest: str) -> Team | None:
    """The team that holds the token with this digest."""
    return Team.objects.filter(tokens__digest=digest).first()
