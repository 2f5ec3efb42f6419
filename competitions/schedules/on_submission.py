"""Every submission is played alone, as soon as it arrives."""

from collections.abc import Iterator

from pydantic import Field

from competitions.schedules.contract import PlannedRun, Purpose, Schedule, Situation
from scoring.values import Status


class OnSubmission(Schedule):
    """Each submission is played at once on every problem, with the same hidden seeds as all the others."""

    trial: bool = Field(True, description="Play a public seed first, whose log and errors the team may read.")

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            trials = [
                PlannedRun.alone(Purpose.TRIAL, candidate.number, problem, (challenge.public_seeds[0],))
                for problem, challenge in situation.problems.items()
                if self.trial
            ]
            yield from trials
            if all(candidate.runs.get(trial.key) is Status.SUCCEEDED for trial in trials):
                for problem in situation.problems:
                    yield PlannedRun.alone(Purpose.SCORE, candidate.number, problem, situation.hidden_seeds)
