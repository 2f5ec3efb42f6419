"""Messages between organizers and teams."""

from django.db import models

from competitions.models.competition import Competition
from competitions.models.team import Team

MAX_MESSAGE_LENGTH = 2000


class Message(models.Model):
    """An announcement, or a team's question with its answer."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="messages")

    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="messages")
    question = models.TextField(blank=True)
    text = models.TextField(blank=True, help_text="The announcement or answer. Empty until answered.")
    is_public = models.BooleanField(default=False, help_text="Who asked is never public.")
    is_withdrawn = models.BooleanField(default=False)
    sent_at = models.DateTimeField(help_text="When it last changed.")

    class Meta:
        ordering = ["-sent_at", "-id"]

    def __str__(self) -> str:
        return self.question or self.text
