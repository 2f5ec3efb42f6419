"""Adds webhooks, and queues their messages."""

from collections.abc import Collection

from django.db import transaction

from competitions import events
from competitions.models import Competition, Ledger, Team
from competitions.refusal import Refusal
from competitions.teams import rate_limits
from notifications import addresses, outbox, payloads, sending
from notifications.models import Delivery, Webhook, new_message_id

MAX_WEBHOOKS = 10  # of a competition's organizers; a team has one
MAX_TESTS_PER_MINUTE = 10
TEAM_EVENT_TYPES = ("round.opened",)


def add(
    competition: Competition, url: str, event_types: Collection[str], team: Team | None = None
) -> Webhook:
    """Add a webhook, in place of the team's earlier one. Raises Refusal."""
    if not sending.is_chat(url := url.strip()):
        addresses.allowed(addresses.parsed(url))  # before the lock, since a lookup can be slow
    with transaction.atomic():
        Ledger.lock(competition.pk)
        if team:
            competition.webhooks.filter(team=team).delete()
        elif competition.webhooks.filter(team=None, url=url).exists():
            raise Refusal("invalid", "This URL has a webhook already. Remove that one to change its events.")
        elif competition.webhooks.filter(team=None).count() >= MAX_WEBHOOKS:
            raise Refusal("invalid", f"A competition may have {MAX_WEBHOOKS} webhooks. Remove one first.")
        return competition.webhooks.create(team=team, url=url, event_types=list(event_types))


def send_test(webhook: Webhook) -> None:
    limit = f"You may send {MAX_TESTS_PER_MINUTE} tests a minute."
    rate_limits.spend(
        f"webhook-tests-{webhook.competition_id}-{webhook.team_id}", MAX_TESTS_PER_MINUTE, limit
    )
    outbox.add([_delivery(webhook, new_message_id(), payloads.test(webhook.competition))])


def queue(competition: Competition, event: events.Event) -> None:
    listed = list(competition.webhooks.filter(team__merged_into=None))
    if listed and (payload := payloads.of(competition, event)):
        outbox.add(_delivery(each, event, payload) for each in listed if payload["type"] in each.event_types)


def _delivery(webhook: Webhook, cause: object, payload: payloads.Payload) -> Delivery:
    return Delivery(
        competition_id=webhook.competition_id,
        key=outbox.key(cause, webhook.pk),
        webhook=webhook,
        queue=f"webhook-{webhook.pk}",
        kind=payload["type"],
        content=payload,
    )
