"""Replacing a team's token, removing members and leaving. Each asks for a confirmation first."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect

from competitions import audit
from competitions.models import Ledger, Member, Team
from competitions.teams import registration, sessions, token_display, tokens
from podium.web.visit import Visit


def confirmation(visit: Visit, team: Team, member: Member | None) -> HttpResponse | None:
    """Return the confirmation page that `?confirm=` asks for, if any."""
    query = visit.request.GET
    if query.get("confirm") == "token":
        others = sessions.removable_members(visit.request, team)
        removable = [(each, str(each.pk) == query.get("remove")) for each in others]
        return visit.render("replace_token", team=team, removable=removable)
    if query.get("confirm") == "leave" and member:
        refusal, deletes = registration.obstacle_to_leaving(team), registration.leaving_deletes_team(member)
        return visit.render("leave_team", team=team, refusal=refusal, deletes_team=deletes)
    return None


def leave(visit: Visit, member: Member) -> HttpResponse:
    """Remove the member from the team, once confirmed. Raises Refusal if the member may not leave."""
    request = visit.request
    if "confirmed" not in request.POST:
        return redirect(f"{request.path}?confirm=leave")
    registration.leave(member)
    return redirect("podium:home" if visit.competition.is_private else request.path)


@transaction.atomic
def new_token(visit: Visit, team: Team, member: Member | None) -> HttpResponse:
    """Issue a token, and remove the ticked members. A first token needs no confirmation. Raises Refusal."""
    request, competition, who = visit.request, visit.competition, member or f"The team {team}"
    Ledger.lock(competition.pk)
    had_token = sessions.has_token(request, competition)
    if not (had_token or team.members.filter(user=request.user.pk or 0).exists()):
        raise PermissionDenied  # a concurrent request replaced the token or removed this member
    if "confirmed" in request.POST:
        removable = sessions.removable_members(request, team)
        registration.remove_members(team, request.POST.getlist("remove"), removable, who)
        if team.is_pending:
            tokens.replace_invitation(team)
            return redirect(request.path)
        token = tokens.replace_own_tokens(team)
        audit.note(competition.pk, who, f"Replaced the tokens of {team}.")
    elif team.is_pending:
        raise PermissionDenied
    elif team.tokens.exists():
        return redirect(f"{request.path}?confirm=token")
    else:
        token = tokens.issue_token(team)
        audit.note(competition.pk, who, f"Made the first token of {team}.")
    if had_token:
        sessions.sign_in(request, competition, token)
    return token_display.redirect_showing(request, "team", [token], request.path)
