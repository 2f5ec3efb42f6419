"""The contract of schedules that announce times at which remote agents may play."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import PlannedRun, Schedule, Situation
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.world import Tool
from scoring.plugin import SettingsError


@dataclass(frozen=True, kw_only=True)
class PlannedSubRound:
    """The times at which one instance of one problem is played. Each span excludes its end."""

    wave: int
    problem: str
    opens_at: datetime
    gate_closes_at: datetime
    deadline_at: datetime
    results_at: datetime


@dataclass(frozen=True, kw_only=True)
class PlannedWindow:
    """A period in which a bot has one attempt at each problem. Its seeds and replays then become public."""

    opens_at: datetime
    closes_at: datetime
    sub_rounds: Sequence[PlannedSubRound]


class CalendarSchedule(Schedule):
    """A schedule that announces when remote agents may play, and when their attempts are scored."""

    extension = "season"

    call_budget: int = Field(default=150, ge=1, le=5000, description="An attempt's calls, even failed ones.")
    note_characters: int = Field(default=4000, ge=0, le=15_000, description="The longest final note.")
    practice_minutes: float = Field(default=15, gt=0, le=1440, description="The time for a practice attempt.")
    practice_an_hour: int = Field(default=60, ge=0, description="A bot's practice attempts in an hour.")
    playbook_days: int = Field(
        default=14, ge=0, le=3660, description="When the playbook is due, after the last window."
    )

    @abstractmethod
    def windows(
        self, opening: datetime, problems: Sequence[str], kept: Sequence[datetime]
    ) -> Iterable[PlannedWindow]:
        """Return a phase's windows in order, after the existing windows that close at the times in `kept`.

        `opening` is the phase's start, in the competition's time zone.
        """

    def plan(self, situation: Situation) -> Iterable[PlannedRun]:
        return ()

    def check(self, problems: Mapping[str, Challenge]) -> None:
        known: dict[str, type[Tool]] = {}
        for problem, challenge in problems.items():
            if not isinstance(challenge, ToolChallenge):
                raise SettingsError(f"This schedule is for agents that call tools: {problem} has no tools.")
            for tool in challenge.tools:
                if tool.name.startswith("ck_") or known.setdefault(tool.name, tool) is not tool:
                    raise SettingsError(f"{problem} has a tool {tool.name!r}, and that name is taken.")
