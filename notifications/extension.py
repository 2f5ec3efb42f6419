"""Connects mail and webhooks to Podium."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from competitions import events
from competitions.events import Event
from competitions.extensions import Extension
from competitions.models import Competition
from notifications import mail, outbox, webhooks
from notifications.models import Delivery, Subscription, Webhook


class Notifications(Extension):
    events = (
        *(events.SubmissionScored, events.SubmissionJudged, events.MatchPlayed, events.RecordBroken),
        *(events.PhaseChanged, events.RoundOpened, events.MessageSent),
    )

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        return {outbox.send_due: 1, outbox.forget_old: 3600}

    def wants_events(self, competition_id: int) -> bool:
        return bool(settings.PODIUM_MAIL) or Webhook.objects.filter(competition=competition_id).exists()

    def handle_event(self, event: Event) -> None:
        if competition := Competition.objects.filter(pk=event.competition_id, is_draft=False).first():
            webhooks.queue(competition, event)
            if settings.PODIUM_MAIL:
                mail.queue(competition, event)

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        return {"has_mail": settings.PODIUM_MAIL} if page == "own_team" else {}

    def admin_tabs(self, competition: Competition) -> Iterator[tuple[str, str]]:
        yield "Notifications", _admin_url(competition)

    def alerts(self, competition: Competition) -> Iterator[tuple[int, str, str]]:
        own = competition.deliveries.filter(state=Delivery.State.WAITING, webhook__team=None)
        yield own.filter(tries__gte=3).count(), "Mail and webhooks that keep failing", _admin_url(competition)

    def account_data(self, user: User) -> Mapping[str, Any]:
        chosen = Subscription.objects.filter(user=user).values("competition__slug", *Subscription.TOPICS)
        sent = Delivery.objects.filter(user=user).values("address", "created_at", "content")
        return {"subscriptions": list(chosen), "mail": list(sent)}

    def forget_address(self, address: str, competitions: QuerySet[Competition]) -> None:
        Delivery.objects.filter(address__iexact=address, user=None, competition__in=competitions).delete()


def _admin_url(competition: Competition) -> str:
    return reverse("admin:competition-notifications", args=[competition.slug])
