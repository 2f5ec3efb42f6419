"""Stores messages, and sends them until they arrive. A message may arrive twice, but is never lost."""

import hashlib
import logging
import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from notifications import sending
from notifications.models import Delivery

RETRY_SECONDS = (5, 15, 60, 300, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24)))
LEASE = timedelta(seconds=sending.TIMEOUT_SECONDS + 10)  # after it, a try that a crash cut short is repeated
KEPT = timedelta(days=30)
THREADS = 64
TEAM_THREADS = 48  # teams' slow receivers must leave threads for the organizers' and for mail

logger = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="podium-outbox")
_under_way: dict[Future[sending.Outcome], Delivery] = {}


def key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def add(deliveries: Iterable[Delivery]) -> None:
    Delivery.objects.bulk_create(deliveries, batch_size=500, ignore_conflicts=True)


def retry_now(deliveries: QuerySet[Delivery]) -> int:
    undelivered = deliveries.exclude(state=Delivery.State.DELIVERED)
    return undelivered.update(state=Delivery.State.WAITING, due_at=timezone.now(), tries=0)


def send_due(seconds: float = 0.9) -> None:
    """Start and finish tries for a while. This is a periodic task, and only its thread uses the database."""
    until = time.monotonic() + seconds
    while True:
        _start_due()
        done, _ = wait(_under_way, max(0, until - time.monotonic()), FIRST_COMPLETED)
        for future in done:
            _record(_under_way.pop(future), future)
        if not done or time.monotonic() >= until:
            return


def _start_due() -> None:
    now, busy = timezone.now(), [each.queue for each in _under_way.values()]
    due = Delivery.objects.filter(state=Delivery.State.WAITING, due_at__lte=now)
    firsts = due.exclude(queue__in=busy).order_by().values("queue").annotate(first=Min("pk")).values("first")
    listed = Delivery.objects.filter(pk__in=firsts).select_related("webhook")
    for each in listed.order_by("due_at"):
        has_room = len(_under_way) < (TEAM_THREADS if each.webhook and each.webhook.team_id else THREADS)
        if has_room and due.filter(pk=each.pk).update(due_at=now + LEASE, tries=F("tries") + 1):
            each.tries += 1
            _under_way[_threads.submit(sending.send, each)] = each


def _record(delivery: Delivery, future: Future[sending.Outcome]) -> None:
    try:
        outcome = future.result()
    except Exception as error:
        logger.exception("Delivery %s failed.", delivery.pk)
        outcome = sending.Outcome(False, f"Podium failed: {type(error).__name__}")
    now, state, pause = timezone.now(), Delivery.State.WAITING, 0
    if outcome.is_delivered:
        state = Delivery.State.DELIVERED
    elif outcome.is_final or delivery.tries > len(RETRY_SECONDS) or delivery.kind == "webhook.test":
        state = Delivery.State.FAILED
    else:
        pause = RETRY_SECONDS[delivery.tries - 1]
    text = "".join(filter(str.isprintable, outcome.text))[:200]
    Delivery.objects.filter(pk=delivery.pk).update(
        state=state, outcome=text, due_at=now + timedelta(seconds=pause)
    )


def forget_old() -> None:
    """Shorten the log. Invitations stay, so that nobody is invited twice. This is a periodic task."""
    old = Delivery.objects.filter(due_at__lt=timezone.now() - KEPT).exclude(kind="invitation")
    old.exclude(state=Delivery.State.WAITING).delete()
