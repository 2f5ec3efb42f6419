"""Every submission is played as soon as it arrives: alone, or against house bots."""

from collections.abc import Iterator

from pydantic import Field

from competitions.schedules.contract import PlannedRun, Purpose, Schedule, Situation
from scoring.values import Status


class OnSubmission(Schedule):
    """Each submission is played at once on every problem. Any hidden seeds are the same for all."""

    trial: bool = Field(
        default=True, description="Play a public seed first, whose log and errors the team may read."
    )

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            trials = situation.trials(candidate) if self.trial else []
            yield from trials
            if all(candidate.runs.get(trial.key) is Status.SUCCEEDED for trial in trials):
                for problem in situation.problems:
                    yield situation.own_run(Purpose.SCORE, candidate, problem, situation.hidden_seeds)
