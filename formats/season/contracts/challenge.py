"""The base of challenges that are played by tool calls."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from pydantic import Field

from challenges.contracts.challenge import Challenge, Game, Play
from challenges.contracts.requests import Artifact, Ask
from formats.season.contracts.kind import RemoteAgent
from formats.season.contracts.session import Session
from formats.season.contracts.transcript import Call, Ending
from formats.season.contracts.watermarks import Marks
from formats.season.contracts.world import Agent, Tool, World
from scoring.values import Metric, Outcome

FULL_SCORE = 100
REPLAY = "replay.json.gz"


class ToolChallenge(Challenge):
    """A challenge that a remote agent plays by tool calls.

    A game has two seeds: the instance's seed, which many attempts share, and the attempt's salt.
    """

    extension = "season"
    replays_entries = False
    schedule_needed = "is played by remote agents, so it needs a schedule with a calendar"
    local_runner = "formats.season.local_runner:RemoteOnlyRunner"
    entry = RemoteAgent()
    metrics = (Metric("score"), Metric("violations", better="lower"), Metric("calls", better="lower"))

    tools: ClassVar[Sequence[type[Tool]]]

    budget_seconds: float = Field(default=60, exclude=True)  # the schedule sets the agent's time

    @abstractmethod
    def world(self, seed: str, marks: Marks) -> World:
        """Return the instance for this seed. Only ids, the canary and the watermark may come from `marks`."""

    @abstractmethod
    def solver(self) -> Agent:
        """Return an agent that gets the full score on every instance, using only the tools."""

    def example_agents(self) -> Mapping[str, Agent]:
        """Return the agents that play in demos and rehearsals, by name."""
        return {"careful": self.solver()}

    def session(self, seed: str, salt: str) -> Session:
        marks = Marks(salt)
        return Session(self.world(seed, marks), self.tools, marks)

    def flaw(self, seed: str, budget: int) -> str:
        """Return why the instance cannot be played, or "" if it can."""
        if (score := self.session(seed, "check").host(self.solver(), budget).score) != FULL_SCORE:
            return f"The reference solver scores {score:g} within {budget} calls, not {FULL_SCORE}."
        if self.session(seed, "check").world.verify("").score >= FULL_SCORE:
            return "Doing nothing gets the full score."
        return ""

    def play(self, game: Game) -> Play:
        session = self.session(*game.seeds)
        reply = session.opening()
        while isinstance(move := (yield Ask("next", reply, expect=Call | Ending)), Call):
            reply = session.answer(move)
        verdict = session.world.verify(move.note)
        yield Artifact(REPLAY, session.replay(move, verdict))
        return Outcome(score=verdict.score, violations=verdict.violations, calls=len(session.steps))


def tools_of(challenges: Mapping[str, Challenge]) -> dict[str, type[Tool]]:
    """Return the tools of all the challenges, by name."""
    own = (each for each in challenges.values() if isinstance(each, ToolChallenge))
    return {tool.name: tool for challenge in own for tool in challenge.tools}
