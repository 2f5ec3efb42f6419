"""The schedule that runs each submission on each case."""

from collections.abc import Iterator

from pydantic import Field

from competitions.schedules.contract import Candidate, PlannedRun, Priority, Purpose, Situation
from formats.cases.contracts.case import Split
from formats.cases.contracts.schedule import CaseSchedule
from scoring.values import Status

PRIORITIES = {Purpose.TRIAL: Priority.PROMPT, Purpose.SCORE: Priority.BOARD}


class EachCase(CaseSchedule):
    """Each submission is run on a smoke case, and then on every validation and development case."""

    smoke: bool = Field(
        default=True, description="Run a development case first. An entry that crashes on it goes no further."
    )
    development: bool = Field(default=True, description="Also run the development cases, with public output.")
    parallel: int = Field(default=4, ge=0, le=10_000, description="A team's concurrent cases. 0: no limit.")
    retries: int = Field(default=2, ge=0, le=100, description="The retries of a case if the platform fails.")

    def plan(self, situation: Situation) -> Iterator[PlannedRun]:
        [problem] = situation.problems
        for candidate in situation.candidates:
            is_scored = any(key.startswith(f"{Purpose.SCORE}/") for key in candidate.runs)
            if self.smoke and not is_scored and (public := situation.cases[Split.DEVELOPMENT]):
                key = PlannedRun.alone(Purpose.TRIAL, candidate.number, problem).key  # the same on any case
                yield (smoke := self._run(key, Purpose.TRIAL, candidate, problem, public[0]))
                if candidate.runs.get(smoke.key) is not Status.SUCCEEDED:
                    continue
            yield from self._runs(situation, candidate, Split.VALIDATION, Purpose.SCORE)
            if self.development:
                yield from self._runs(situation, candidate, Split.DEVELOPMENT, Purpose.PRACTICE)

    def plan_final(self, situation: Situation) -> Iterator[PlannedRun]:
        for candidate in situation.candidates:
            yield from self._runs(situation, candidate, Split.TEST, Purpose.FINAL)

    def _runs(
        self, situation: Situation, candidate: Candidate, split: Split, purpose: Purpose
    ) -> Iterator[PlannedRun]:
        [problem] = situation.problems
        for case in situation.cases[split]:
            yield self._run(f"{purpose}/{candidate.number}/{case}", purpose, candidate, problem, case)

    def _run(self, key: str, purpose: Purpose, candidate: Candidate, problem: str, case: int) -> PlannedRun:
        return PlannedRun(
            key=key,
            problem=problem,
            purpose=purpose,
            seats=(candidate.number,),
            case=case,
            priority=PRIORITIES.get(purpose, Priority.BULK),
            at_once=self.parallel,
            retries=self.retries,
        )
