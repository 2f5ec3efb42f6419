"""Issues, replaces and looks up teams' tokens."""

import hashlib
import re
import secrets
from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions.compiled_queries import compiled
from competitions.models import Ledger, Team, Token
from competitions.models.team import new_invitation
from competitions.refusal import Refusal
from competitions.teams import rate_limits

TOKEN_PREFIX = "podium_"  # lets people and secret scanners recognize one
MAX_TOKENS = 50

Purpose = Literal["play", "submit", "manage"]


def issue_token(
    team: Team, name: str = "", expires_at: datetime | None = None, *, is_play_only: bool = False
) -> str:
    """Create another token for the team, and return it. It cannot be read again later."""
    token = new_token()
    team.tokens.create(
        digest=token_digest(token), name=name, expires_at=expires_at, is_play_only=is_play_only
    )
    return token


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


@transaction.atomic
def add_own_token(team: Team, name: str, expires_at: datetime | None = None, *, is_play_only: bool) -> str:
    """Issue another token at the team's own request. Raises Refusal if it has too many."""
    Ledger.lock(team.competition_id)
    if team.tokens.count() >= MAX_TOKENS:
        raise Refusal("invalid", f"Your team has {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    return issue_token(team, name, expires_at, is_play_only=is_play_only)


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


def team_with(digest: str, purpose: Purpose = "submit") -> Team | None:
    """Return the team that holds the token with this digest, if the token may be used for the purpose."""
    found = _valid_token(digest, timezone.now(), purpose=purpose)
    return found[0].team if found else None


@compiled
def _valid_token(digest: str, now: datetime, *, purpose: Purpose) -> QuerySet[Token]:
    allowed = {"play": Q(), "submit": Q(is_play_only=False), "manage": Token.MANAGES_TEAM}[purpose]
    valid = Token.objects.filter(Q(expires_at=None) | Q(expires_at__gt=now), team__is_pending=False)
    return valid.filter(allowed, digest=digest).select_related("team")


def why_refused(digest: str) -> str:
    """Return a message for a token that `team_with` did not take."""
    if (token := Token.objects.filter(digest=digest, team__is_pending=False).first()) is None:
        return "This token is not known. Check it, or ask for a new one."
    if token.has_expired:
        return "This token has expired. Make a new one on your team's page."
    if token.is_play_only:
        return "This token is only for playing. Use another of your team's tokens."
    return "A token that expires cannot manage its team. Use a token with no expiry, or your account."
