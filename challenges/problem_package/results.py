"""The verdicts on an entry's cases, as they are stored with its run."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

TEAM_FILE, JUDGES_FILE = "cases.json", "all-cases.json"


class Code(StrEnum):
    """A verdict. The members are in order from the best to the worst."""

    AC = "AC"
    WA = "WA"
    OLE = "OLE"
    TLE = "TLE"
    MLE = "MLE"
    RTE = "RTE"

    @property
    def grade(self) -> str:
        return GRADES[self]

    @property
    def label(self) -> str:
        return f"{self.grade.replace('_', ' ').capitalize()}{' exceeded' * self.grade.endswith('limit')}"


GRADES = {
    Code.AC: "accepted",
    Code.WA: "wrong_answer",
    Code.OLE: "output_limit",
    Code.TLE: "time_limit",
    Code.MLE: "memory_limit",
    Code.RTE: "run_time_error",
}
PARTIAL = "partial"


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class CaseResult(Stored):
    name: str
    code: Code
    cpu_seconds: float
    memory_mb: float
    score: float
    is_open: bool = False
    team_message: str = ""
    judge_message: str = ""
    # Only for a failed case, and only the start of each.
    input: str = ""
    answer: str = ""
    output: str = ""
    log: str = ""


class GroupResult(Stored):
    name: str
    code: Code
    score: float
    max_score: float | None


class Judged(Stored):
    version: Literal[1]
    code: Code
    score: float
    is_scored: bool
    time_limit_seconds: float
    cases: list[CaseResult]  # those that were run
    groups: list[GroupResult]
    message: str = ""  # from the validator, for the team

    def for_team(self, shows_secret_cases: bool) -> Self:
        """Leave out what is secret. A secret case gets a number in place of its name."""
        cases = []
        for number, case in enumerate(self.cases, 1):
            if case.is_open:
                cases.append(case.model_copy(update={"judge_message": ""}))
            elif shows_secret_cases:
                shown = case.model_dump(include={"code", "cpu_seconds", "memory_mb", "score", "team_message"})
                cases.append(CaseResult(name=f"{case.name.rpartition('/')[0]}/{number}", **shown))
        return self.model_copy(update={"cases": cases, "groups": self.groups if shows_secret_cases else []})
