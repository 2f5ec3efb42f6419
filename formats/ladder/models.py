"""The ladder's models."""

from django.db import models

from competitions.models import Phase, RunCause, Team, results_in, rulings_on
from formats.ladder.contracts import Draw
from scoring.ledger import Result, counting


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
    ledger_length = models.PositiveIntegerField(default=0, help_text="The draw saw the results up to here.")

    class Meta:
        db_table = "podium_competitions_round"
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="podium_round_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    def as_draw(self, with_results: bool) -> Draw:
        strengths = dict(self.strengths)
        entries = self.phase.competition.submissions.filter(number__range=(min(strengths), max(strengths)))
        return Draw(
            seed=self.seed,
            strengths=strengths,
            # The draw depends on the order of `seats`, which not every database keeps in a JSON object.
            seats=dict(sorted(self.seats.items())),
            house=self.house,
            number=self.number,
            teams={
                number: team for number, team in entries.values_list("number", "team") if number in strengths
            },
            results=self._earlier_results() if with_results else (),
        )

    def _earlier_results(self) -> list[Result]:
        results = results_in(self.phase, is_public=False).filter(number__lte=self.ledger_length)
        rulings = [each for each in rulings_on(self.phase) if each.number <= self.ledger_length]
        return sorted(
            counting((each.as_value() for each in results), rulings), key=lambda each: each.match or 0
        )


class PracticeMatch(RunCause):
    """An unrated match that a team asked for. Only the teams in it, and organizers, can see it."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, related_name="practice_matches")
    key = models.BigIntegerField(unique=True, help_text="For URLs. An id would count rivals' matches.")
    asked_at = models.DateTimeField()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "practice matches"

    def __str__(self) -> str:
        return f"Practice match of {self.team}"


class WillingTeam(models.Model):
    """A team that lets rivals practise against its entry."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="willingness")

    def __str__(self) -> str:
        return f"{self.team} accepts practice matches"
