"""Carries tokens across a redirect, so that reloading the page that shows them changes nothing.

They are encrypted in the session, and only the browser has the key, so the database cannot reveal them.
"""

from typing import Literal

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from competitions.models import Team, Token
from competitions.teams.tokens import token_digest

SHOWN_MINUTES = 15
Page = Literal["cards", "team", "tokens", "address"]


def redirect_showing(request: HttpRequest, page: Page, tokens: list[str], address: str) -> HttpResponse:
    key, response = Fernet.generate_key(), redirect(address)
    request.session[_name(page)] = Fernet(key).encrypt(" ".join(tokens).encode()).decode()
    response.set_cookie(
        _name(page),
        key.decode(),
        max_age=SHOWN_MINUTES * 60,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def shown_tokens(request: HttpRequest, page: Page) -> list[tuple[Team, str]]:
    """Return the tokens that this browser was last given for the page, unless they have been replaced."""
    try:
        cipher = Fernet(request.COOKIES[_name(page)])
        tokens = cipher.decrypt(request.session[_name(page)], SHOWN_MINUTES * 60).decode().split()
    except (KeyError, ValueError, InvalidToken):
        return []
    by_digest = {token_digest(token): token for token in tokens}
    valid = Token.objects.filter(digest__in=by_digest).select_related("team__competition").order_by("id")
    return [(each.team, by_digest[each.digest]) for each in valid]


def shown_token(request: HttpRequest, team: Team | None, page: Page = "team") -> str:
    """Return the token to show on the team's own pages, or "" if there is none."""
    return dict(shown_tokens(request, page)).get(team, "") if team else ""


def _name(page: Page) -> str:
    return f"podium-shown-{page}"
