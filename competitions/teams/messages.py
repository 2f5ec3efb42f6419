"""Sends announcements, questions and answers. Each function may raise Refusal."""

from django.db import transaction
from django.utils import timezone

from competitions import change_signal, events
from competitions.models import Competition, Ledger, Message, Team
from competitions.models.message import MAX_MESSAGE_LENGTH
from competitions.refusal import Refusal

MAX_UNANSWERED = 5


def announce(competition: Competition, text: str, team: Team | None = None) -> Message:
    """Send an announcement to everybody, or to one team."""
    return _send(Message(competition=competition, team=team, text=_checked(text), is_public=team is None))


@transaction.atomic
def ask(team: Team, question: str) -> Message:
    Ledger.lock(team.competition_id)
    if team.messages.filter(text="", is_withdrawn=False).count() >= MAX_UNANSWERED:
        raise Refusal("throttled", f"Your team has {MAX_UNANSWERED} questions open. Wait for an answer.", 60)
    return _send(Message(competition=team.competition, team=team, question=_checked(question)))


def answer(message: Message, text: str, *, is_public: bool) -> None:
    message.text, message.is_public = _checked(text), is_public
    _send(message)


def withdraw(message: Message) -> None:
    message.is_withdrawn = True
    _send(message)


def _checked(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_MESSAGE_LENGTH or "\0" in text:
        raise Refusal("invalid", f"Write plain text of 1 to {MAX_MESSAGE_LENGTH:,} characters.")
    return text


@transaction.atomic
def _send(message: Message) -> Message:
    ledger = Ledger.lock(message.competition_id)
    ledger.messages, message.sent_at = ledger.messages + 1, timezone.now()
    ledger.save(update_fields=["messages"])
    message.save()
    if message.text and not message.is_withdrawn:
        events.publish(events.MessageSent(message.competition_id, message.pk, message.sent_at.isoformat()))
    change_signal.notify_changed()
    return message
