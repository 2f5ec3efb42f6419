"""Stores OAuth clients and grants. An access token is one of the team's tokens, limited to playing."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from competitions import blobs
from competitions.models import Team, Token
from competitions.teams import tokens
from formats.season.models import OAuthClient, OAuthGrant

REQUEST_SALT = "podium.oauth"
CODE_LIFETIME = timedelta(minutes=5)
ACCESS_LIFETIME = timedelta(hours=8)
UNUSED_CLIENT_LIFETIME = timedelta(days=30)


def digest(secret: str) -> str:
    return blobs.digest_of(secret.encode(errors="replace"))


def register(key: str, metadata: dict[str, Any]) -> None:
    OAuthClient.objects.filter(grants=None, created_at__lt=timezone.now() - UNUSED_CLIENT_LIFETIME).delete()
    OAuthClient.objects.create(key=key, metadata=metadata)


def client_with(key: str) -> OAuthClient | None:
    return OAuthClient.objects.filter(key=key).first() if key.isascii() and key.isprintable() else None


@transaction.atomic
def grant(team: Team, client: OAuthClient, request: dict[str, Any]) -> str:
    """Record the team's consent, and return the code for the client. Raises Refusal."""
    # The token is listed at once, so that revoking it, or replacing all tokens, also stops the code.
    unknown = tokens.add_own_token(
        team, f"{client} (renews itself)", timezone.now() + CODE_LIFETIME, is_play_only=True
    )
    token, code = team.tokens.get(digest=tokens.token_digest(unknown)), secrets.token_urlsafe(32)
    OAuthGrant.objects.create(client=client, token=token, request=request, code_digest=digest(code))
    return code


def find(client_key: str, field: str, secret: str) -> OAuthGrant | None:
    return OAuthGrant.objects.filter(client__key=client_key, **{field: digest(secret)}).first()


@transaction.atomic
def exchange(field: str, secret: str) -> tuple[str, str] | None:
    """Use up a code or a refresh token. Return new access and refresh tokens, or None if it is spent."""
    access, refresh = tokens.new_token(), secrets.token_urlsafe(32)
    if not OAuthGrant.objects.filter(**{field: digest(secret)}).update(
        code_digest="", refresh_digest=digest(refresh)
    ):
        return None
    renewed = Token.objects.filter(pk=OAuthGrant.objects.get(refresh_digest=digest(refresh)).token_id)
    renewed.update(digest=tokens.token_digest(access), expires_at=timezone.now() + ACCESS_LIFETIME)
    return access, refresh


def client_of(access_token: str) -> str | None:
    own = OAuthGrant.objects.filter(token__digest=tokens.token_digest(access_token))
    return own.values_list("client__key", flat=True).first()


def revoke(secret: str) -> None:
    Token.objects.filter(
        pk__in=OAuthGrant.objects.filter(refresh_digest=digest(secret)).values("token")
    ).delete()
    tokens.revoke_token(secret)
