"""Signs of foul play. They wait for an organizer, and sanction nobody by themselves."""

from django.db import models

from competitions.models import Team, choices_of
from formats.season.models.attempt import Attempt
from formats.season.services.fair_play_checks import Kind


class FairPlayFlag(models.Model):
    kind = models.CharField(max_length=32, choices=choices_of(Kind))
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="signals")
    other = models.ForeignKey(Team, models.PROTECT, related_name="+", help_text="The other bot, or the same.")
    evidence = models.TextField()
    raised_at = models.DateTimeField(auto_now_add=True)
    is_open = models.BooleanField("open", default=True)

    class Meta:
        db_table = "podium_competitions_signal"
        verbose_name = "fair-play signal"
        ordering = ["-is_open", "-id"]
        default_permissions = ("change",)
        constraints = [
            models.UniqueConstraint(fields=["attempt", "kind", "other"], name="podium_signal_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.attempt}"
