"""Keeps the versions of a competition's terms, and records who has accepted which."""

from django.contrib.auth.models import User

from competitions.models import Acceptance, Competition, Team, TermsVersion
from competitions.refusal import Refusal


def current(competition: Competition) -> TermsVersion | None:
    return competition.terms_versions.last() if competition.terms else None


def save_if_changed(competition: Competition, *, is_minor: bool = False) -> None:
    """Store the terms as a new version. After a minor correction, earlier acceptances still count."""
    text, last = competition.terms.replace("\r\n", "\n"), competition.terms_versions.last()
    if text and not (last and last.text == text):
        number = last.number + 1 if last else 1
        valid_since = last.valid_since if last and is_minor else number
        competition.terms_versions.create(number=number, text=text, valid_since=valid_since)


def accept(team: Team, user: User | None, number: str) -> None:
    """Record that a member, or else the holder of a token, accepts the version `number`. Raises Refusal."""
    if (version := current(team.competition)) is None:
        return
    if number != str(version.number):
        changed = "The terms have just changed. Read them again, and accept the new version."
        raise Refusal("terms_not_accepted", changed if number else "Accept the terms to take part.")
    Acceptance.objects.get_or_create(version=version, user=user, team=None if user else team)


def awaited(team: Team) -> list[User | None]:
    """Return the members who have yet to accept. None stands for a token's holder, if there is no member."""
    if (version := current(team.competition)) is None:
        return []
    counting = Acceptance.objects.filter(
        version__competition=team.competition_id, version__number__gte=version.valid_since
    )
    if not (users := [member.user for member in team.members.select_related("user")]):
        return [] if counting.filter(team=team).exists() else [None]
    accepted = set(counting.filter(user__in=users).values_list("user", flat=True))
    return [user for user in users if user.pk not in accepted]


def refusal(team: Team) -> Refusal | None:
    if not (missing := awaited(team)):
        return None
    who = ", ".join(user.get_username() if user else "Your team" for user in missing)
    return Refusal("terms_not_accepted", f"{who} must first accept the terms, on your team's page.")
