"""Writes the mail about events, and invitations. A mail has only what its reader's team may see."""

from collections.abc import Iterator

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.text import Truncator

from competitions import disclosure, events
from competitions.models import Competition, Member, Submission, Team
from competitions.teams.names import address_in
from leaderboards.number_format import figure
from notifications import outbox, payloads
from notifications.models import Delivery, Subscription

UNSUBSCRIBE_SALT = "podium.unsubscribe"
MAX_VERDICT_LENGTH = 1000


def queue(competition: Competition, event: events.Event) -> None:
    members = competition.members.filter(team__is_pending=False, user__is_active=True)
    match event:
        case events.MessageSent():
            _message(competition, event, members)
        case events.SubmissionJudged():
            _verdict(competition, event, members)
        case events.RecordBroken() if holder := payloads.public_record(competition, event):
            if event.previous_team_id not in (None, holder.team_id, holder.team.merged_into_id):
                text = f"{holder.team.name} has beaten your team's record, with {figure(event.score)}."
                readers = _readers(competition, members.filter(team=event.previous_team_id), "records")
                path = competition.get_absolute_url()
                _queue(competition, event, readers, "records", "Your record has been beaten", text, path)


def _message(competition: Competition, event: events.MessageSent, members: QuerySet[Member]) -> None:
    if (message := competition.messages.filter(pk=event.message_id, is_withdrawn=False).first()) is None:
        return
    readers = _readers(
        competition, members if message.is_public else members.filter(team=message.team), "announcements"
    )
    text = f"Question: {message.question}\n\nAnswer: {message.text}" if message.question else message.text
    subject = "A question has been answered" if message.question else Truncator(message.text).chars(60)
    path = reverse("podium:messages", args=[competition.slug])
    _queue(competition, event, readers, "announcements", subject, text, path)


def _verdict(competition: Competition, event: events.SubmissionJudged, members: QuerySet[Member]) -> None:
    team = competition.submissions.get(pk=event.submission_id).team
    viewer, readers = (
        disclosure.Viewer(team=team),
        _readers(competition, members.filter(team=team), "verdicts"),
    )
    own = disclosure.submissions(viewer, competition).filter(pk=event.submission_id, status=event.status)
    if not (readers and (submission := own.first())):
        return
    [shown] = disclosure.show(viewer, [submission])
    outcome = shown.grade.replace("_", " ") or Submission.Status(shown.status).label.lower()
    lines = [
        f"Submission {shown.number} of {shown.team}: {outcome}.",
        "" if shown.score is None else f"Score: {figure(shown.rounded_score)}",
        Truncator(shown.verdict).chars(MAX_VERDICT_LENGTH),
    ]
    subject, text = f"Submission {shown.number}: {outcome}", "\n\n".join(filter(None, lines))
    _queue(competition, event, readers, "verdicts", subject, text, submission.get_absolute_url())


def _readers(competition: Competition, members: QuerySet[Member], topic: str) -> dict[int, str]:
    """Return, by user, the confirmed address of each member who wants mail on the topic."""
    default = getattr(Subscription(), topic)
    differing = Subscription.objects.filter(competition=competition, **{topic: not default}).values("user")
    members = members.exclude(user__in=differing) if default else members.filter(user__in=differing)
    confirmed = EmailAddress.objects.filter(user__in=members.values("user"), verified=True).order_by(
        "primary"
    )
    return dict(confirmed.values_list("user", "email"))


def _queue(
    competition: Competition,
    event: events.Event,
    readers: dict[int, str],
    topic: str,
    subject: str,
    text: str,
    path: str,
) -> None:
    deliveries = []
    for user, address in readers.items():
        code = signing.Signer(salt=UNSUBSCRIBE_SALT).sign_object([competition.pk, user, topic])
        unsubscribe = settings.PODIUM_URL + reverse("podium:unsubscribe", args=[code])
        body = f"{text}\n\n{settings.PODIUM_URL}{path}\n\n-- \nTo stop mail like this: {unsubscribe}\n"
        delivery = _delivery(competition, outbox.key(event, address), address, topic, subject, body)
        delivery.user_id, delivery.content["unsubscribe"] = user, unsubscribe
        deliveries.append(delivery)
    outbox.add(deliveries)


def unsent_invitations(competition: Competition) -> list[Delivery]:
    """Return a mail for each roster address that has neither joined nor got its team's current link."""
    joined = {
        each.lower() for both in competition.members.values_list("user__email", "address") for each in both
    }
    sent = set(competition.deliveries.filter(kind="invitation").values_list("key", flat=True))
    found = {}
    for team in competition.teams.filter(Team.ENTRANTS).exclude(people=""):
        link = settings.PODIUM_URL + team.invitation_path()
        body = (
            f"You are invited to take part in {competition}, in the team {team}. To join, open:\n\n"
            f"{link}\n\n"
            "Whoever has this link can join the team, so keep it to yourself.\n"
        )
        for address in _addresses(team):
            if (key := outbox.key(link, address.lower())) not in sent and address.lower() not in joined:
                found[key] = _delivery(competition, key, address, "invitation", f"Join {team}", body)
    return list(found.values())


def _addresses(team: Team) -> Iterator[str]:
    for line in team.people.splitlines():
        try:
            validate_email(address := address_in(line))
        except ValidationError:
            continue
        yield address


def _delivery(
    competition: Competition, key: str, address: str, topic: str, subject: str, body: str
) -> Delivery:
    content = {"subject": " ".join(f"[{competition}] {subject}".split()), "body": body}
    return Delivery(
        competition=competition,
        key=key,
        address=address[:254],
        queue=f"mail-{topic}",
        kind=topic,
        content=content,
    )
