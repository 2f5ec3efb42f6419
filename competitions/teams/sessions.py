"""Identifies a browser's user: an account with its roles, a team signed in with its token, or nobody."""

from django.contrib import auth
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest

from competitions.disclosure import Viewer
from competitions.models import Competition, Ledger, Member, Organizer, Team
from competitions.teams import tokens

TOKEN_KEY = "podium-team-"
BORROWED_KEY = "podium-as-team-"
LAST_MEMBER_KEY = "podium-last-member-"  # the team's newest member when the browser first used its token


def organized_by(user: User | AnonymousUser) -> QuerySet[Competition]:
    if user.is_active and user.is_superuser:
        return Competition.objects.all()
    listed = Organizer.objects.filter(user=user.pk or 0, user__is_active=True)
    return Competition.objects.filter(pk__in=listed.values("competition"))


def viewer_of(request: HttpRequest, competition: Competition) -> Viewer:
    # The session holds the token's digest, so revoking the token signs the browser out too.
    digest = request.session.get(f"{TOKEN_KEY}{competition.pk}")
    team = tokens.team_with(digest) if digest else None
    user = auth.get_user(request)  # DRF replaces `request.user` with its own
    if not isinstance(user, User):
        return Viewer(team=team)
    is_organizer = organized_by(user).contains(competition)
    borrowed = request.session.get(f"{BORROWED_KEY}{competition.pk}")
    if is_organizer and borrowed and (other := competition.teams.filter(pk=borrowed).first()):
        return Viewer(team=other, is_viewing_as_team=True)
    return Viewer(
        team=team or competition.teams.filter(members__user=user, is_pending=False).first(),
        is_organizer=is_organizer,
        is_maintainer=competition.maintainers.filter(user=user).exists(),
    )


def lock_as_team(request: HttpRequest, team: Team) -> None:
    """Take the competition's lock. Raises PermissionDenied if the browser has just lost its team."""
    Ledger.lock(team.competition_id)
    if viewer_of(request, team.competition).team != team:
        raise PermissionDenied  # a concurrent request revoked this token or removed this member


def open_to(request: HttpRequest, team: Team | None = None) -> QuerySet[Competition]:
    """Return the competitions that this team, or else the browser, may visit."""
    is_public = Q(is_private=False)
    if team:
        return Competition.objects.filter(is_public | Q(pk=team.competition_id), is_draft=False)
    return Competition.objects.filter(is_public & Q(is_draft=False) | Q(pk__in=joined_by(request)))


def token_teams(request: HttpRequest) -> QuerySet[Team]:
    """Return the teams with whose tokens the browser is signed in."""
    digests = [value for key, value in request.session.items() if key.startswith(TOKEN_KEY)]
    return Team.objects.filter(tokens__digest__in=digests)


def joined_by(request: HttpRequest) -> QuerySet[Competition]:
    """Return the competitions in which the browser has a team or a role. Only organizers get a draft."""
    user = auth.get_user(request)
    is_inside = (
        Q(pk__in=token_teams(request).values("competition"))
        | Q(pk__in=Member.objects.filter(user=user.pk or 0, team__is_pending=False).values("competition"))
        | Q(pk__in=Competition.objects.filter(maintainers__user=user.pk or 0).values("pk"))
    )
    return Competition.objects.filter(is_inside & Q(is_draft=False) | Q(pk__in=organized_by(user)))


def sign_in(request: HttpRequest, competition: Competition, token: str) -> bool:
    digest = tokens.token_digest(token)
    team = tokens.team_with(digest, "manage")
    if team is None or team.competition_id != competition.pk:
        return False
    request.session.cycle_key()
    request.session[f"{TOKEN_KEY}{competition.pk}"] = digest
    request.session.setdefault(f"{LAST_MEMBER_KEY}{team.pk}", team.members.aggregate(pk=Max("pk"))["pk"] or 0)
    return True


def removable_members(request: HttpRequest, team: Team) -> QuerySet[Member]:
    """Return the members who joined after the visitor, so that a leaked token cannot remove earlier ones."""
    own = team.members.filter(user=request.user.pk or 0).values_list("pk", flat=True).first()
    cutoffs = [pk for pk in (own, request.session.get(f"{LAST_MEMBER_KEY}{team.pk}")) if pk is not None]
    if not cutoffs:
        return team.members.none()
    return team.members.filter(pk__gt=min(cutoffs), is_founder=False).exclude(pk=own or 0)


def has_token(request: HttpRequest, competition: Competition) -> bool:
    digest = request.session.get(f"{TOKEN_KEY}{competition.pk}")
    return bool(digest and tokens.team_with(digest))


def view_as_team(request: HttpRequest, team: Team) -> None:
    request.session[f"{BORROWED_KEY}{team.competition_id}"] = team.pk


def sign_out(request: HttpRequest, competition: Competition) -> None:
    """End the organizer's view as a team, if there is one, or else sign the token out."""
    if request.session.pop(f"{BORROWED_KEY}{competition.pk}", None) is None:
        request.session.pop(f"{TOKEN_KEY}{competition.pk}", None)
