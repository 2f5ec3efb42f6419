"""The ladder's model."""

from django.db import models

from competitions.models import Phase, RunCause
from formats.ladder.contracts import Draw


class Round(RunCause):
    """A set of matches that were drawn together. It keeps the draw's inputs, so the draw can be repeated."""

    is_public = True

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="rounds")
    number = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    schedule = models.CharField(max_length=64)
    settings = models.JSONField()
    seed = models.CharField(max_length=64)
    strengths = models.JSONField(help_text="For each entry that was drawn: its number and its strength.")
    seats = models.JSONField(help_text="By problem.")
    house = models.JSONField(help_text="By problem, the submissions that could fill empty seats.")

    class Meta:
        db_table = "podium_competitions_round"
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="podium_round_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    def as_draw(self) -> Draw:
        # The draw depends on the order of `seats`, which not every database keeps in a JSON object.
        seats = dict(sorted(self.seats.items()))
        return Draw(seed=self.seed, strengths=dict(self.strengths), seats=seats, house=self.house)
