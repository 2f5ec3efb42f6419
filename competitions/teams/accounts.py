"""Exports and deletes an account's own data."""

import re
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import CASCADE, ProtectedError, Q, QuerySet

from competitions import audit, disclosure, extensions
from competitions.models import (
    AuditEntry,
    Competition,
    FormerMember,
    Ledger,
    Maintainer,
    Member,
    Organizer,
    Team,
)
from competitions.refusal import Refusal
from competitions.teams import registration
from competitions.teams.names import address_in

LAST_SUPERUSER = "This is the last superuser. Make another account a superuser first."
SUBMISSION_FIELDS = ("number", "submitted_at", "filename", "digest", "status", "method", "note", "link")


def last_organizers(leaving: QuerySet[Organizer]) -> list[str]:
    """Return an error message for each competition that would be left without an active organizer."""
    staying = Organizer.objects.filter(user__is_active=True).exclude(pk__in=leaving)
    orphaned = Competition.objects.filter(organizers__in=leaving).exclude(organizers__in=staying)
    return [f"This is the last organizer of {each}. List another one first." for each in orphaned.distinct()]


def includes_every_superuser(user_ids: list[int]) -> bool:
    superusers = set(User.objects.filter(is_superuser=True, is_active=True).values_list("pk", flat=True))
    return bool(superusers) and superusers <= set(user_ids)


def export(user: User) -> dict[str, Any]:
    """Return what is stored about the account, and what it may see of its teams' submissions."""
    accepted = user.acceptances.select_related("version__competition")
    data = {
        "version": 1,
        **{
            name: getattr(user, name)
            for name in ("username", "first_name", "last_name", "date_joined", "last_login")
        },
        "addresses": list(EmailAddress.objects.filter(user=user).values("email", "verified")),
        "sign_in_providers": list(
            SocialAccount.objects.filter(user=user).values("provider", "uid", "extra_data")
        ),
        "organizes": [each.competition.slug for each in Organizer.objects.filter(user=user)],
        "maintains": [each.competition.slug for each in Maintainer.objects.filter(user=user)],
        "teams": [_membership(each) for each in Member.objects.filter(user=user)],
        "former_teams": [
            {"competition": each.competition.slug, "team": each.team.name}
            for each in FormerMember.objects.filter(user=user)
        ],
        "accepted_terms": [
            {"competition": each.version.competition.slug, "version": each.version.number}
            | {"text": each.version.text, "accepted_at": each.accepted_at}
            for each in accepted
        ],
    }
    for extension in extensions.installed():
        data |= extension.account_data(user)
    return data


def _membership(member: Member) -> dict[str, Any]:
    visible = disclosure.submissions(disclosure.Viewer(team=member.team), member.competition)
    return {
        "competition": member.competition.slug,
        "team": member.team.name,
        "address_on_joining": member.address,
        "answers": member.answers,
        "submissions": list(visible.filter(team=member.team).values(*SUBMISSION_FIELDS)),
    }


def obstacles_to_deleting(user: User) -> list[str]:
    organizing = last_organizers(Organizer.objects.filter(user=user))
    return organizing + [LAST_SUPERUSER] * includes_every_superuser([user.pk])


@transaction.atomic
def delete(user: User) -> None:
    """Delete the account. Its teams keep their submissions and results. Raises Refusal."""
    roles = [each for model in (Member, Organizer) for each in model.objects.filter(user=user)]
    for competition_id in sorted({each.competition_id for each in roles}):
        Ledger.lock(competition_id)
    if reasons := obstacles_to_deleting(user):
        raise Refusal("invalid", " ".join(reasons))
    pseudonym = f"Deleted account {user.pk}"  # no username has spaces
    _forget_addresses(user)
    for member in Member.objects.filter(user=user):
        if registration.has_entered(member.team):
            audit.note(member.competition_id, user, f"Left the team {member.team}.")
        else:
            registration.leave(member)
    _rename_in_audit_log(user.get_username(), pseudonym)
    try:
        user.delete()
    except ProtectedError:  # the ledger names the author of a ruling for good
        _empty(user, pseudonym)


def _forget_addresses(user: User) -> None:
    """Anybody can type an address, so one that is not confirmed is removed only from the user's own teams."""
    confirmed = EmailAddress.objects.filter(user=user, verified=True).values_list("email", flat=True)
    places = [(address, Team.objects.all()) for address in confirmed]
    for member in Member.objects.filter(user=user):
        own = Team.objects.filter(Q(pk=member.team_id) | Q(merged_into=member.team_id))
        places += [(address, own) for address in (member.address, user.email) if address]
    for address, teams in places:
        for team in teams.filter(people__icontains=address):
            lines = team.people.splitlines()
            kept = [each for each in lines if address_in(each).lower() != address.lower()]
            teams.filter(pk=team.pk).update(people="\n".join(kept))
        for extension in extensions.installed():
            extension.forget_address(address, Competition.objects.filter(teams__in=teams))


def _rename_in_audit_log(name: str, pseudonym: str) -> None:
    AuditEntry.objects.filter(who=name).update(who=pseudonym)
    mention = re.compile(
        rf"(Removed|the organizer|the maintainer) {re.escape(name)}(?=\.?$|[;:]| from the team )"
    )
    for entry in AuditEntry.objects.filter(what__contains=f" {name}"):
        entry.what = mention.sub(rf"\1 {pseudonym}", entry.what)
        entry.save()


def _empty(user: User, pseudonym: str) -> None:
    for relation in User._meta.related_objects:
        if relation.on_delete is CASCADE:
            relation.related_model._default_manager.filter(**{relation.field.name: user}).delete()
    blank = User(pk=user.pk, username=pseudonym, is_active=False)
    blank.set_unusable_password()
    blank.save()
    blank.groups.clear()
    blank.user_permissions.clear()
