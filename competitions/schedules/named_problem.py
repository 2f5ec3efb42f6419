"""Every submission is for one problem, and is played as soon as it arrives."""

from collections.abc import Iterator

from competitions.schedules.contract import PlannedRun, Purpose, Schedule, Situation


class NamedProblem(Schedule):
    """Each submission names its problem, and is played on that one at once."""

    entries_name_problem = True
    plays_final = True

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        return _runs(situation, Purpose.SCORE)

    def plan_final(self, situation: Situation) -> Iterator[PlannedRun]:
        return _runs(situation, Purpose.FINAL)


def _runs(situation: Situation, purpose: Purpose) -> Iterator[PlannedRun]:
    for candidate in situation.candidates:
        for problem in situation.problems:
            yield situation.own_run(purpose, candidate, problem, situation.hidden_seeds)
