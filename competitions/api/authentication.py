"""Authentication with a team's token as a bearer credential."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from competitions.models import Team
from competitions.teams import rate_limits, tokens


class TeamToken(BaseAuthentication):
    """Sets `request.auth` to the team whose token was sent, if it suits the view's `token_purpose`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Team] | None:
        scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
        if not scheme:
            return None
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send your token as 'Authorization: Bearer TOKEN'.", "invalid_token")
        purpose: Any = getattr((request.parser_context or {}).get("view"), "token_purpose", "submit")
        if team := tokens.team_with(digest := tokens.token_digest(token), purpose):
            return AnonymousUser(), team
        rate_limits.wrong_token(request.META["REMOTE_ADDR"])
        raise AuthenticationFailed(tokens.why_refused(digest), "invalid_token")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TeamTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TeamToken
    name = "teamToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
