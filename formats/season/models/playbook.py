"""What a season's winner agrees to tell about how it works."""

import hashlib

from django.conf import settings
from django.db import models
from django.urls import reverse

from competitions.models import Phase, Team


class Playbook(models.Model):
    """Consent and review each name the digest of the text that was read, so that any edit undoes both."""

    phase = models.OneToOneField(Phase, models.CASCADE, related_name="playbook", verbose_name="season")
    team = models.ForeignKey(Team, models.PROTECT, related_name="playbooks", editable=False)
    due_at = models.DateTimeField(editable=False)
    draft = models.TextField(
        help_text="Markdown. Describe practices, never a challenge's content or raw memory."
    )
    interview = models.TextField(blank=True, help_text="Markdown.")
    excerpts = models.TextField(blank=True, editable=False, help_text="Only the bot's owner can offer them.")
    consented = models.CharField(max_length=64, blank=True, editable=False)
    reviewed = models.CharField(max_length=64, blank=True, editable=False)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False)
    published = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        db_table = "podium_competitions_playbook"

    def __str__(self) -> str:
        return f"Playbook of {self.phase.competition}: {self.phase}"

    def get_absolute_url(self) -> str:
        return reverse("podium:playbook", args=[self.phase.competition.slug, self.pk])

    @property
    def text(self) -> str:
        parts = (
            ("", self.draft),
            ("## Interview\n\n", self.interview),
            ("## From the owner\n\n", self.excerpts),
        )
        return "\n\n".join(
            title + text.replace("\r\n", "\n").strip() for title, text in parts if text.strip()
        )

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def has_consent(self) -> bool:
        return self.consented == self.digest

    @property
    def is_reviewed(self) -> bool:
        return self.reviewed == self.digest

    @property
    def is_published(self) -> bool:
        is_agreed = self.published == self.consented == self.reviewed == self.digest
        return is_agreed and not self.team.is_disqualified(self.phase)
