"""People with accounts make teams, and join and leave them. Each step may raise Refusal."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from competitions.format import Registration
from competitions.models import Competition, Ledger, Member, Team
from competitions.services import audit, teams
from competitions.services.refusal import Refusal


def obstacle(competition: Competition) -> Refusal | None:
    if competition.registration == Registration.INVITE_ONLY or competition.is_draft:
        return Refusal("invite_only", "Teams are by invitation. Ask the organizer for a link or a token.")
    if all(phase.state(timezone.now()) == "closed" for phase in competition.phases.all()):
        return Refusal("not_open", "The competition is over.")
    return None


@transaction.atomic
def register(competition: Competition, user: User, name: str) -> Team:
    Ledger.lock(competition.pk)
    if refusal := obstacle(competition):
        raise refusal
    team = Team(competition=competition, name=name, is_pending=competition.registration != Registration.OPEN)
    teams.enrol(team)
    join(team, user)
    return team


@transaction.atomic
def join(team: Team, user: User) -> None:
    Ledger.lock(team.competition_id)
    if member := Member.objects.filter(competition=team.competition, user=user).first():
        raise Refusal("has_team", f"You are in {member.team} already. One person has one team.")
    if 0 < (most := team.competition.team_size) <= team.members.count():
        raise Refusal("team_full", f"{team} is full: a team may have {most} member(s).")
    team.members.create(competition=team.competition, user=user)
    audit.note(team.competition_id, user, f"Joined the team {team}.")


@transaction.atomic
def leave(member: Member) -> None:
    """Not once the team has entered, or people could carry its work, or a fresh quota, to another."""
    Ledger.lock(member.competition_id)
    team = member.team
    if team.submissions.exists() or team.rulings.exists():
        raise Refusal("has_entered", "Your team has entered already. Only an organizer can take you out.")
    member.delete()
    audit.note(team.competition_id, member.user, f"Left the team {team}.")
    is_organizers = (
        team.people or team.affiliation or team.competition.registration == Registration.INVITE_ONLY
    )
    if not (is_organizers or team.members.exists()):
        team.delete()
