"""Creates teams, and adds and removes their members. Each function may raise Refusal."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from competitions import audit
from competitions.models import Competition, FormerMember, Ledger, Member, Team
from competitions.plugins.plugin_set import Registration
from competitions.refusal import Refusal
from competitions.teams import acceptance
from competitions.teams.tokens import issue_token

MAX_ANSWER_LENGTH = 500


class Application(NamedTuple):
    """What a person fills in to join a team."""

    terms: str = ""  # the number of the version that they accept
    answers: Mapping[int, str] = {}  # by the id of the question


BLANK = Application()


def obstacle(competition: Competition) -> Refusal | None:
    if competition.registration == Registration.INVITE_ONLY or competition.is_draft:
        return Refusal("invite_only", "Teams are by invitation. Ask the organizer for a link or a token.")
    if all(phase.state(timezone.now()) == "closed" for phase in competition.phases.all()):
        return Refusal("not_open", "The competition is over.")
    return None


@transaction.atomic
def register(competition: Competition, user: User, name: str, application: Application = BLANK) -> Team:
    Ledger.lock(competition.pk)
    if refusal := obstacle(competition):
        raise refusal
    team = Team(competition=competition, name=name, is_pending=competition.registration != Registration.OPEN)
    save_new_team(team)
    join(team, user, application, is_founder=True)
    return team


@transaction.atomic
def join(team: Team, user: User, application: Application = BLANK, *, is_founder: bool = False) -> None:
    Ledger.lock(team.competition_id)
    if not Team.objects.filter(pk=team.pk, invitation=team.invitation).exists():
        raise Refusal("invalid", "This link has been replaced. Ask the team for the new one.")
    if member := Member.objects.filter(competition=team.competition, user=user).first():
        raise Refusal("has_team", f"You are in {member.team} already. One person has one team.")
    earlier = FormerMember.objects.filter(competition=team.competition, user=user)
    if former := earlier.exclude(team=team).first():
        message = f"You were in {former.team}, which has entered. Ask the organizer to let you change teams."
        raise Refusal("has_team", message)
    if 0 < (maximum := team.competition.team_size) <= team.members.count():
        raise Refusal("team_full", f"{team} is full: a team may have {maximum} member(s).")
    earlier.delete()
    if needs_confirmation(team.competition, user):
        raise Refusal("invalid", "Confirm your email address first, with the link that was mailed to you.")
    answers = _checked_answers(team.competition, application.answers)
    acceptance.accept(team, user, application.terms)
    team.members.create(
        competition=team.competition, user=user, is_founder=is_founder, answers=answers, address=user.email
    )
    audit.note(team.competition_id, user, f"Joined the team {team}.")


def is_confirmed(user: User) -> bool:
    return bool(EmailAddress.objects.filter(user=user, verified=True).exists())


def needs_confirmation(competition: Competition, user: User) -> bool:
    """Return whether the user must confirm an address first. Whom the organizer has invited need not."""
    is_public = competition.registration != Registration.INVITE_ONLY
    return bool(settings.PODIUM_MAIL) and is_public and not is_confirmed(user)


def _checked_answers(competition: Competition, given: Mapping[int, str]) -> dict[str, str]:
    answers = {}
    for question in competition.questions.all():
        answer = answers[question.text] = " ".join(given.get(question.pk, "").replace("\0", "").split())
        options = [" ".join(each.split()) for each in question.options]
        if not answer and question.is_required:
            raise Refusal("invalid", f"Answer this question: {question}")
        if answer and options and answer not in options:
            raise Refusal("invalid", f"Choose one of the answers to this question: {question}")
        if len(answer) > MAX_ANSWER_LENGTH:
            raise Refusal("invalid", f"Use at most {MAX_ANSWER_LENGTH} characters to answer: {question}")
    return answers


@transaction.atomic
def leave(member: Member) -> None:
    Ledger.lock(member.competition_id)
    team = member.team
    if refusal := obstacle_to_leaving(team):
        raise refusal
    deletes_team = leaving_deletes_team(member)
    member.delete()
    audit.note(team.competition_id, member.user, f"Left the team {team}.")
    if deletes_team:
        audit.note(team.competition_id, member.user, f"Deleted the empty team {team}.")
        team.delete()


def obstacle_to_leaving(team: Team) -> Refusal | None:
    """Refuse leaving once the team has entered, or people could take its work or a fresh quota elsewhere."""
    if has_entered(team):
        message = "Your team has entered already, so you cannot leave it. Ask the organizer."
        return Refusal("has_entered", message)
    return None


def leaving_deletes_team(member: Member) -> bool:
    """Return whether this is the last member of a team that holds nothing but its name."""
    team = member.team
    has_organizer_data = team.people or team.affiliation or team.extra_entries or team.is_author
    if has_organizer_data or team.competition.registration == Registration.INVITE_ONLY:
        return False
    related = team.members.exclude(pk=member.pk), team.tokens, team.messages
    return not any(each.exists() for each in related)


@transaction.atomic
def remove_members(team: Team, member_ids: Collection[str], among: Iterable[Member], who: object) -> None:
    """Remove the members. Replace the tokens and link in the same transaction, or they could rejoin."""
    Ledger.lock(team.competition_id)
    removable = {str(each.pk): each for each in among}
    if not removable.keys() >= set(member_ids):
        message = "Nothing was changed. That member has left, or only the organizer can remove them."
        raise Refusal("invalid", message)
    for member in (removable[each] for each in set(member_ids)):
        member.delete()
        if has_entered(team):
            team.former_members.create(competition=team.competition, user=member.user)
        audit.note(team.competition_id, who, f"Removed {member} from the team {team}.")


def has_entered(team: Team) -> bool:
    return (
        team.submissions.exists() or team.rulings.exists() or Team.objects.filter(merged_into=team).exists()
    )


@transaction.atomic
def create_team(competition: Competition, name: str) -> tuple[Team, str]:
    """Create a team, and return it with its first token. Raises ValidationError."""
    Ledger.lock(competition.pk)
    team = Team(competition=competition, name=name.strip())
    team.full_clean()
    team.save()
    return team, issue_token(team)


def save_new_team(team: Team) -> Team:
    """Save a new team if its name may be used. Raises Refusal."""
    try:
        team.full_clean()
    except ValidationError as error:
        raise Refusal("invalid", error.messages[0]) from None
    team.save()
    return team
