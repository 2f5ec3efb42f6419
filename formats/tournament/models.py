"""The tournament's model."""

import secrets

from django.db import models
from django.utils import timezone

from competitions.models import Phase, RunCause, barred_in
from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.values import Lineup


def new_secret() -> str:
    return secrets.token_hex(16)


class Stage(RunCause):
    """The draw of a phase whose schedule is a `StageSchedule`, and the cause of its games' runs."""

    is_public = True

    phase = models.OneToOneField(Phase, models.CASCADE, related_name="stage")
    secret = models.CharField(
        max_length=32, default=new_secret, help_text="The games' seeds are made from it."
    )
    chosen_seeds = models.JSONField(default=list, help_text="The teams that the organizer has put first.")

    drawn_at = models.DateTimeField(null=True)
    rules = models.JSONField(
        default=dict, help_text="The settings at the draw that must not change after it."
    )
    entries = models.JSONField(default=list, help_text="Each team with its submission, the best seed first.")
    pairings = models.JSONField(default=list, help_text="For a Swiss stage, the pairs of each round.")
    first_number = models.PositiveIntegerField(
        default=0, help_text="The first match number set aside for it."
    )

    is_over = models.BooleanField(default=False, help_text="Every match has a public result.")
    seen_length = models.PositiveIntegerField(
        null=True, help_text="Of the ledger, when games were last queued."
    )

    def __str__(self) -> str:
        return str(self.phase)

    @property
    def schedule(self) -> StageSchedule:
        schedule = self.phase.plugins.schedule
        assert isinstance(schedule, StageSchedule)
        return schedule

    @property
    def holds_results(self) -> bool:
        return self.schedule.hold_results or self.phase.hides(timezone.now())

    def lineup(self) -> Lineup:
        barred = barred_in(self.phase)
        disqualified = [team for team, _ in self.entries if team in barred]
        return Lineup.from_json(
            {"entries": self.entries, "pairings": self.pairings, "disqualified": disqualified}
        )


def stage_of(phase: Phase) -> Stage | None:
    if not isinstance(phase.plugins.schedule, StageSchedule):
        return None
    if stage := Stage.objects.filter(phase=phase).first():
        stage.phase = phase
    return stage
