"""Every submission is for one problem, and is played as soon as it arrives."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from competitions.schedules.contract import PlannedRun, Purpose, Schedule, Situation
from scoring.values import Status


class NamedProblem(Schedule):
    """Each submission names its problem, and is played on that one at once."""

    entries_name_problem = True
    plays_final = True

    trial: bool = Field(
        default=False, description="Play a trial first, whose log and errors the team may read."
    )

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            trials = situation.trials(candidate) if self.trial else []
            yield from trials
            if all(candidate.runs.get(trial.key) is Status.SUCCEEDED for trial in trials):
                yield from _runs(replace(situation, candidates=[candidate]), Purpose.SCORE)

    def plan_final(self, situation: Situation) -> Iterator[PlannedRun]:
        return _runs(situation, Purpose.FINAL)


def _runs(situation: Situation, purpose: Purpose) -> Iterator[PlannedRun]:
    for candidate in situation.candidates:
        for problem in situation.problems:
            yield situation.own_run(purpose, candidate, problem, situation.hidden_seeds)
