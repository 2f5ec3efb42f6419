"""Webhooks, members' choices of mail, and the outbox."""

import base64
import secrets
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone

from competitions.models import Competition, Team

EVENT_TYPES = {
    "record.broken": "A new record",
    "result.published": "A result",
    "phase.changed": "A phase change",
    "round.opened": "A round opening",
    "announcement.published": "An announcement",
}


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


class Webhook(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="webhooks")
    team = models.OneToOneField(
        Team, models.CASCADE, null=True, related_name="webhook", help_text="Empty for the organizer's."
    )
    url = models.CharField(max_length=500)
    secret = models.CharField(max_length=64, default=new_secret)
    event_types = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """Name only the host, because the rest of a URL is often a secret."""
        return f"Webhook {self.pk} at {urlsplit(self.url).hostname}"


class Subscription(models.Model):
    """The mail that an account wants about a competition. Without a row, the defaults apply."""

    TOPICS = ("announcements", "verdicts", "records")

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="subscriptions")
    announcements = models.BooleanField("announcements and answers", default=True)
    verdicts = models.BooleanField("the verdict of each of your team's entries", default=False)
    records = models.BooleanField("the loss of your team's record", default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["competition", "user"], name="podium_subscription_user")
        ]

    def __str__(self) -> str:
        return f"Subscription of {self.user}"

    @classmethod
    def label(cls, topic: str) -> str:
        return str(getattr(cls, topic).field.verbose_name)


class Delivery(models.Model):
    """A message for a webhook or an address. It stays in the log after it has been sent."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "succeeded", "Delivered"
        FAILED = "failed"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="deliveries")
    key = models.CharField(max_length=64, unique=True, help_text="The same if an event is handled twice.")
    message_id = models.CharField(max_length=40, default=new_message_id, help_text="The same in each try.")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="deliveries")
    address = models.CharField(max_length=254, blank=True)
    queue = models.CharField(max_length=40, help_text="A queue sends one message at a time.")
    kind = models.CharField(max_length=40, help_text="The event's type, or the mail's topic.")
    content = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    tries = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=200, blank=True, help_text="Of the last try.")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.kind} for {self.webhook or self.address}"
