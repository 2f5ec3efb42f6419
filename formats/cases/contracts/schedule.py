"""The contract of a schedule that runs entries on cases."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import PlannedRun, Schedule, Situation
from formats.cases.contracts.challenge import CaseChallenge
from scoring.plugin import SettingsError


class CaseSchedule(Schedule):
    """A schedule for one problem that is played on cases."""

    extension = "cases"
    plays_final = True

    def check(self, problems: Mapping[str, Challenge]) -> None:
        if len(problems) != 1:
            raise SettingsError(f"This schedule runs the cases of exactly one problem, not {len(problems)}.")
        [(problem, challenge)] = problems.items()
        if not isinstance(challenge, CaseChallenge):
            raise SettingsError(f"This schedule runs each case, but {problem} is not played on cases.")

    @abstractmethod
    def plan_final(self, situation: Situation) -> Iterable[PlannedRun]:
        """Return the runs of a final. The situation's candidates are the teams' final entries."""
