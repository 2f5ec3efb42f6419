"""Issues, replaces and looks up teams' tokens."""

import hashlib
import re
import secrets

from django.db import transaction

from competitions.models import Ledger, Team, Token
from competitions.models.team import new_invitation
from competitions.teams import rate_limits

TOKEN_PREFIX = "podium_"  # lets people and secret scanners recognize one


def issue_token(team: Team) -> str:
    """Create another token for the team, and return it. It cannot be read again later."""
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(team=team, digest=token_digest(token))
    return token


def replace_own_tokens(team: Team) -> str:
    """Replace a team's tokens at its own request. Raises Refusal if it asks too often."""
    limit = f"A team may replace its token {rate_limits.MAX_NEW_TOKENS} times a minute."
    rate_limits.spend(f"new-tokens-{team.pk}", rate_limits.MAX_NEW_TOKENS, limit)
    return replace_tokens(team)


@transaction.atomic
def replace_tokens(team: Team) -> str:
    """Replace the team's tokens, and also its invitation link, which any token holder could read."""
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
    """Return the token's SHA-256, ignoring any quotes or spaces that were copied with it."""
    found = re.search(rf"{TOKEN_PREFIX}[\w-]+", token, re.ASCII)
    return hashlib.sha256((found[0] if found else "").encode()).hexdigest()


def team_with(digest: str) -> Team | None:
    """Return the team that holds the token with this digest."""
    return Team.objects.filter(tokens__digest=digest, is_pending=False).first()
