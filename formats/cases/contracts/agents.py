"""A challenge in which a team's agent works on each case."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from challenges.contracts.challenge import Game, Play, Steps
from challenges.contracts.faults import ChallengeError, EntryFault, EntryRejected
from challenges.contracts.requests import (
    FEEDBACK_PREFIX,
    MAX_HANDED_IN_BYTES,
    Ask,
    Assign,
    Assignment,
    Dismiss,
    Grade,
    Judgement,
    ModelBudget,
)
from challenges.contracts.submission_kind import Aftermath
from formats.cases.contracts import exchange
from formats.cases.contracts.case import Case
from formats.cases.contracts.challenge import CaseChallenge
from sandboxing.contract import Limits
from sandboxing.files import Files
from scoring.values import Metric, Outcome

Feedback = Callable[[bytes], Steps[Mapping[str, Any]]]
"""A function that replies to an agent when it sends its unfinished work for a trial."""

USAGE = (Metric("tokens", "lower"), *(Metric(name, "lower", is_minor=True) for name in ModelBudget.COUNTED))
SPARE_SECONDS = 60


def agent_metrics(*own_grades: str) -> tuple[Metric, ...]:
    """Return the metrics of an agent challenge, which count the cases that got each grade."""
    return (
        Metric("pass_rate", decimals=1, over_cases="mean", unit="%"),
        Metric("seconds", "lower", decimals=1),
        Metric(Grade.SUCCEEDED),
        *(Metric(grade, "lower") for grade in (Grade.FAILED, *own_grades, Grade.AGENT_ERROR)),
        *USAGE,
    )


class AgentChallenge(CaseChallenge):
    """A challenge that runs a team's agent on each case, and grades the agent's work."""

    metrics = agent_metrics()
    starter_name = "agent"

    protocols: ClassVar[tuple[str, ...]] = (exchange.PROTOCOL,)
    """The values of an agent's `protocol.version` that the challenge supports."""

    budget_seconds: float = Field(default=900, gt=0, description="The agent's time for one case.")
    cpus: int = Field(
        default=1, ge=1, le=256, description="For the agent, and for each build. There is no accelerator."
    )
    memory_mb: int = Field(default=2048, ge=64, description="For the agent and each build, with files.")
    processes: int = Field(default=256, ge=16, description="For the agent and each build, with threads.")
    disk_mb: int = Field(default=512, ge=8, description="For the agent and each build.")
    log_mb: int = Field(
        default=2048,
        ge=1,
        description="What an agent or build may print. The first and last 32 KiB are kept.",
    )
    network: Literal["off", "broker"] = Field(
        default="off", description="With broker, an agent can reach the listed models, and nothing else."
    )
    models: tuple[str, ...] = Field(default=(), description="The models that the broker allows.")
    model_calls: int = Field(default=50, ge=1, description="The calls to a model in one case.")
    tool_calls: int = Field(default=200, ge=0, description="The tool calls that models may make in one case.")
    tokens: int = Field(default=200_000, ge=1, description="The tokens, read and written, in one case.")
    reply_tokens: int = Field(default=32_768, ge=1, description="A model's longest reply, with reasoning.")
    own_keys: bool = Field(default=False, description="Teams may give the broker a key of their own.")

    @field_validator("models", mode="before")
    @classmethod
    def _split_models(cls, models: object) -> object:
        return models.replace(",", " ").split() if isinstance(models, str) else models

    @model_validator(mode="after")
    def _has_models_to_broker(self) -> Self:
        if self.network == "broker" and not self.models:
            raise ValueError('With network = "broker", list at least one of the provider\'s models in models')
        return self

    @abstractmethod
    def judge(self, case: Case) -> Steps[Judgement]:
        """Have the agent work on the case, and grade what it made. An EntryFault is an `agent_error`."""

    def exchange(self, case: Case) -> Steps[dict[str, bytes]]:
        """Give the agent `case.zip`, and return the files of its `result.zip`."""
        outputs = yield from self.supervise(exchange.assignment(case.id, case.public))
        return exchange.result(case.id, outputs)

    def supervise(self, assignment: Assignment, feedback: Feedback | None = None) -> Steps[Files]:
        """Run the agent until it ends, and return its outputs. Its clock is stopped during feedback."""
        if assignment.trials and feedback is None:
            raise ChallengeError("The assignment allows trials, but nothing answers them.")
        yield Assign(replace(assignment, models=self._model_budget()))
        answer: Mapping[str, Any] | None = None
        trials = 0
        while sent := (yield Ask("work", answer, expect=bytes, max_bytes=MAX_HANDED_IN_BYTES + 1)):
            if feedback is None or (trials := trials + 1) > assignment.trials:
                raise EntryFault("The agent asked for more trials than it has.")
            answer = yield from feedback(sent.removeprefix(FEEDBACK_PREFIX))
        aftermath: Aftermath = yield Dismiss()
        if aftermath.fault:
            raise aftermath.fault
        return aftermath.outputs

    def play(self, game: Game) -> Play:

        try:
            if (protocol := (yield Ask("protocol", expect=str))) not in self.protocols:
                supported = " or ".join(map(repr, self.protocols))
                raise EntryRejected(f"This challenge needs protocol.version {supported}, not {protocol!r}.")
            judgement, fault = (yield from self.judge(game.case)), None
        except EntryFault as caught:
            fault = caught
        aftermath: Aftermath = yield Dismiss()
        if fault := fault and (aftermath.fault or fault):  # an exceeded limit is the real cause
            judgement = Judgement(Grade.AGENT_ERROR, fault.verdict, fault.detail)
        grades = (*Grade, *self.grades)
        if not (isinstance(judgement, Judgement) and judgement.grade in grades):
            raise ChallengeError(f"judge() returned {judgement!r}, not a Judgement with a known grade.")
        yield judgement
        if fault and game.trial:
            raise fault
        return Outcome(
            pass_rate=100 * (judgement.grade == Grade.SUCCEEDED),
            seconds=round(aftermath.seconds, 3),
            **{str(grade): int(grade == judgement.grade) for grade in grades},
            **{metric.name: aftermath.usage.get(metric.name, 0) for metric in USAGE},
        )

    def is_repeatable(self) -> bool:
        return self.network == "off"  # a model may answer differently next time

    def limits(self) -> Limits:
        excused = ModelBudget.MAX_EXCUSED_SECONDS if self.network == "broker" else 0
        return replace(
            self.limits_for(self.budget_seconds + excused + SPARE_SECONDS),
            cpu_seconds=self.budget_seconds * self.cpus + 1,
        )

    def limits_for(self, seconds: float) -> Limits:
        """Return the competition's resource limits, with a wall time of `seconds`."""
        resources = {name: getattr(self, name) for name in ("cpus", "memory_mb", "processes", "disk_mb")}
        return Limits(wall_seconds=seconds, output_mb=self.log_mb, **resources)

    def _model_budget(self) -> ModelBudget | None:
        if self.network == "off":
            return None
        return ModelBudget(self.models, self.model_calls, self.tool_calls, self.tokens, self.reply_tokens)
