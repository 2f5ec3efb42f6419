"""Who is behind a browser: an organizer, a team that signed in with its token, or nobody."""

from django.contrib import auth
from django.http import HttpRequest

from competitions.disclosure import Viewer
from competitions.models import Competition
from competitions.services import teams


def viewer_of(request: HttpRequest, competition: Competition) -> Viewer:
    # The cookie's store holds the token's digest, so revoking the token signs the browser out too.
    digest = request.session.get(_key(competition))
    user = auth.get_user(request)  # DRF replaces `request.user` with its own
    return Viewer(
        team=teams.team_with(digest) if digest else None,
        is_organizer=user.is_staff and user.has_perm("podium_competitions.view_submission"),
    )


def sign_in(request: HttpRequest, competition: Competition, token: str) -> bool:
    digest = teams.token_digest(token)
    team = teams.team_with(digest)
    if team is None or team.competition_id != competition.pk:
        return False
    request.session.cycle_key()
    request.session[_key(competition)] = digest
    return True


def sign_out(request: HttpRequest, competition: Competition) -> None:
    request.session.pop(_key(competition), None)


def _key(competition: Competition) -> str:
    return f"podium-team-{competition.pk}"
