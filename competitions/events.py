"""Events for extensions. Each is stored in the transaction that causes it, and delivered after the commit.

An event may be about something that a frozen board hides. Ask `disclosure` before you publish anything.
"""

import logging
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competitions import extensions
from competitions.boards import board_store
from competitions.models import Competition, PendingEvent, Phase

FIRST_RETRY = timedelta(seconds=30)  # it doubles with each try
MAX_RETRY = timedelta(hours=1)
MAX_WAIT_FOR_BOARD = timedelta(minutes=2)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    """Something that has happened in a competition. Its fields are JSON values."""

    competition_id: int


@dataclass(frozen=True)
class SubmissionReceived(Event):
    """A submission has been accepted, and is queued."""

    submission_id: int


@dataclass(frozen=True)
class SubmissionScored(Event):
    """All of a submission's runs have succeeded."""

    submission_id: int


@dataclass(frozen=True)
class SubmissionJudged(Event):
    """A submission has its verdict, whether it succeeded or failed."""

    submission_id: int
    status: str


@dataclass(frozen=True)
class MatchPlayed(Event):
    """A match or an attempt has a result. For a hidden match, the event comes again on the reveal."""

    result_id: int


@dataclass(frozen=True)
class RoundOpened(Event):
    """A round has been drawn, or can be joined. Everything here is public."""

    phase_id: int
    title: str
    details: dict[str, str | int]


@dataclass(frozen=True)
class MessageSent(Event):
    """An organizer has sent an announcement or an answer, to everybody or to one team."""

    message_id: int
    at: str


@dataclass(frozen=True)
class RecordBroken(Event):
    """The public board has a better record than before."""

    phase_id: int
    submission_number: int
    score: float | None = field(default=None, compare=False)
    previous_team_id: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class RulingMade(Event):
    """A ruling has been added to the ledger."""

    ruling_id: int


@dataclass(frozen=True)
class PhaseChanged(Event):
    """A phase has a new state: upcoming, open, paused, frozen or closed."""

    phase_id: int
    state: str
    at: str = field(default="", compare=False)


def subscribers(kind: type[Event], competition_id: int | None = None) -> list[extensions.Extension]:
    listed = (each for each in extensions.installed() if kind in each.events)
    return [each for each in listed if competition_id is None or each.wants_events(competition_id)]


def publish(event: Event) -> None:
    """Store the event for each extension that subscribes to it. Call it in the transaction of the change."""
    for extension in subscribers(type(event), event.competition_id):
        PendingEvent.objects.create(extension=extension.name, name=type(event).__name__, fields=asdict(event))


def deliver_pending() -> None:
    """Pass each event that is due to its handler, outside any transaction. A failure holds up no other."""
    for extension in extensions.installed():
        kinds, now = {kind.__name__: kind for kind in extension.events}, timezone.now()
        due = PendingEvent.objects.filter(extension=extension.name, name__in=kinds, due_at__lte=now)
        for pending in due:
            if _awaits_board(pending):
                continue
            retry_at = timezone.now() + min(FIRST_RETRY * 2 ** min(pending.tries, 10), MAX_RETRY)
            if not due.filter(pk=pending.pk).update(due_at=retry_at, tries=pending.tries + 1):
                continue  # another server's clock has taken it
            try:
                event = kinds[pending.name](**pending.fields)
                competition = Competition.objects.filter(pk=event.competition_id).first()
                if competition and extension.applies_to(competition):
                    extension.handle_event(event)
            except Exception:
                logger.exception(
                    "The extension %r failed on %s, which will be retried.", extension.name, pending
                )
            else:
                pending.delete()


def _awaits_board(pending: PendingEvent) -> bool:
    """An entry's points, and its score on cases, come from the board. So wait while that is recomputed."""
    if pending.name not in (SubmissionScored.__name__, SubmissionJudged.__name__):
        return False
    phases = Phase.objects.filter(submissions=pending.fields["submission_id"])
    return pending.due_at > timezone.now() - MAX_WAIT_FOR_BOARD and any(
        map(board_store().is_updating, phases)
    )


def publish_phase_changes() -> None:
    """Compare each phase's state with the last one published, because a phase also changes by the clock."""
    for phase in Phase.objects.filter(competition__is_draft=False) if subscribers(PhaseChanged) else ():
        if (state := phase.state(timezone.now())) != phase.published_state:
            unchanged = Phase.objects.filter(pk=phase.pk, published_state=phase.published_state)
            with transaction.atomic():
                # A phase that had ended before anything subscribed is no news.
                if unchanged.update(published_state=state) and (phase.published_state or state != "closed"):
                    publish(PhaseChanged(phase.competition_id, phase.pk, state, timezone.now().isoformat()))
