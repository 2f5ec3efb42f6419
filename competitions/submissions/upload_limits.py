"""Decides how large an upload may be. A competition's own limit holds, even if the server's is lower."""

from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest
from django.urls import reverse

from challenges.files.archive import LARGE_ARCHIVE
from competitions.admin_site import MAY_CREATE
from competitions.models import Competition
from competitions.teams import sessions, tokens

MIB = 1024 * 1024


def max_entry_bytes(competition: Competition) -> int:
    """Return the submission kind's size limit, or the server's limit if the kind states none."""
    stated = (kind.max_entry_bytes() for kind in competition.plugins.kinds.values())
    return min(filter(None, stated), default=settings.PODIUM_MAX_REQUEST_MB * MIB)


def for_sender(request: HttpRequest) -> int:
    """Return the largest entry size among the sender's competitions, or 0. The admin takes more.

    This reads only the headers, because no middleware has run and the body has not arrived.
    """
    token = request.headers.get("Authorization", "").strip().partition(" ")[2]
    if token and (team := tokens.team_with(tokens.token_digest(token))):
        competitions = [team.competition]
    else:
        key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        if request.path.startswith(reverse("admin:index")) and _is_organizer(request):
            return LARGE_ARCHIVE.unpacked_bytes  # for packages, datasets and cases
        competitions = list(sessions.joined_by(request))
    return max((max_entry_bytes(each) for each in competitions if not each.stoppage), default=0)


def _is_organizer(request: HttpRequest) -> bool:
    user = auth.get_user(request)
    return user.has_perm(MAY_CREATE) or sessions.organized_by(user).exists()
