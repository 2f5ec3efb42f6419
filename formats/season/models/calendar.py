"""The announced times at which remote agents play."""

import hashlib

from django.db import models

from competitions.models import Phase, Problem, Result, RulingTarget


class Window(models.Model):
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="windows")
    number = models.PositiveIntegerField()
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()

    class Meta:
        db_table = "podium_competitions_window"
        ordering = ["opens_at"]
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="podium_window_number")]

    def __str__(self) -> str:
        return f"Window {self.number}"


class SubRound(RulingTarget):
    """One instance of one problem, at one time."""

    window = models.ForeignKey(Window, models.CASCADE, related_name="sub_rounds")
    wave = models.PositiveIntegerField()
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="sub_rounds")
    key = models.CharField("round id", max_length=200, db_index=True)
    opens_at = models.DateTimeField()
    gate_closes_at = models.DateTimeField()
    deadline_at = models.DateTimeField()
    results_at = models.DateTimeField()
    seed = models.CharField(max_length=64)
    checked = models.CharField(max_length=64, help_text="A digest of the rules by which it was last checked.")
    flaw = models.TextField(blank=True, help_text="What that check found. With a flaw it cannot be joined.")
    is_void = models.BooleanField(default=False, editable=False)
    is_examined = models.BooleanField(default=False, editable=False, help_text="For fair play.")
    clock_seen_at = models.DateTimeField(
        null=True, editable=False, help_text="When the server was last known to be up during it."
    )

    class Meta:
        db_table = "podium_competitions_subround"
        verbose_name = "sub-round"
        ordering = ["opens_at"]
        indexes = [models.Index(fields=["is_examined", "deadline_at"])]
        constraints = [models.UniqueConstraint(fields=["window", "wave", "problem"], name="podium_sub_round")]

    def __str__(self) -> str:
        return self.key

    def competition_key(self) -> int:
        return self.problem.competition_id

    def results(self) -> models.QuerySet[Result]:
        return Result.objects.filter(run__attempt__sub_round=self)

    @property
    def commitment(self) -> str:
        return hashlib.sha256(self.seed.encode()).hexdigest()
