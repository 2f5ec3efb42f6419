"""The challenges `gymnasium` and `pettingzoo`. Their libraries are optional."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from challenges.contracts.arena import MAX_SEATS, Arena
from challenges.contracts.challenge import Game, Play, Replayed
from challenges.contracts.faults import ChallengeError
from challenges.contracts.requests import Artifact, Audience
from challenges.environments import libraries
from challenges.environments.libraries import Api, Environment
from challenges.kinds.python_file.kind import PythonFile
from sandboxing.contract import Limits
from sandboxing.files import Files
from scoring.plugin import SettingsError
from scoring.values import Metric

HERE = Path(__file__).parent
API = Path(str(getattr(find_spec("env_api"), "origin", "")))  # importing it would import NumPy


class EnvironmentChallenge(Arena):
    """What the two libraries' challenges share."""

    library: ClassVar[str]  # its name, which is also the ability that a worker needs

    entry = PythonFile(
        functions=("act",), adapter=HERE / "adapter.py", modules=(API,), libraries=("numpy",), zip_mb=20
    )
    metrics = (Metric("mean_return", decimals=2, title="Return"),)
    examples = tuple(HERE / "examples" / f"{name}.py" for name in ("starter", "repeater", "middle"))
    rules = HERE / "rules.md"
    viewer = HERE / "viewer.js"

    env: str
    kwargs: dict[str, Any] = Field(default={}, description="Arguments for the environment.")
    episodes: int = Field(default=1, ge=1, le=10_000, description="The episodes on each seed.")
    max_steps: int = Field(default=10_000, ge=1, description="An episode is cut off after this many steps.")
    frames: int = Field(default=100, ge=0, le=2000, description="The pictures in a replay, at most.")
    memory_mb: int = Field(default=1024, ge=128, description="The memory that an entry may use.")
    setup_seconds: float = Field(
        default=10, gt=0, description="The time for the import, and for each reset()."
    )
    decision_ms: float = Field(default=1000, gt=0, description="An action that takes longer is a strike.")
    silence_seconds: float = Field(
        default=5, gt=0, description="An entry that is silent for this long is out."
    )
    seats: int = Field(default=1, exclude=True)

    @model_validator(mode="after")
    def _seat_the_agents(self) -> Self:
        """Without the library, the settings stay unchecked, so that pages and archives still open."""
        if self.abilities():
            agents = len(self.environment().agents())
            if agents > MAX_SEATS:
                raise ValueError(f"{self.env} has {agents} agents, and a game may have at most {MAX_SEATS}")
            vars(self)["seats"] = agents
        return self

    @abstractmethod
    def chosen_api(self) -> Api: ...

    def environment(self) -> Environment:
        return Environment(
            api=self.chosen_api(), env=self.env.strip(), kwargs=self.kwargs, max_steps=self.max_steps
        )

    @classmethod
    def abilities(cls) -> Collection[str]:
        return [cls.library] if find_spec(cls.library.lower()) else []

    def needs(self) -> Collection[str]:
        return [self.library]

    def check_installed(self) -> None:
        if not self.abilities():
            raise SettingsError(f"{self.library} is missing. Install Podium with its extra `environments`.")

    def limits(self) -> Limits:
        return replace(super().limits(), cpus=1, memory_mb=self.memory_mb)

    def explain_score(self, seeds: int) -> str:
        episodes = seeds * self.episodes
        return f"The score is the mean return of {episodes} episode{'s' * (episodes != 1)} on hidden seeds."

    def kit(self) -> Files:
        lines = [
            f"# {self.env}",
            "",
            f"It is made by {self.library}, with the arguments `{self.kwargs}`.",
            "",
        ]
        for agent in self.environment().agents() if self.abilities() else ():
            lines.append(
                f"- `{agent.name}` observes `{agent.observation_space}`, and acts in `{agent.action_space}`."
            )
        return {API.name: API.read_bytes(), "ENVIRONMENT.md": "\n".join([*lines, ""]).encode()}

    @classmethod
    def recompute(cls, content: bytes) -> Replayed:
        from challenges.environments import replay

        return replay.recompute(content)

    def play(self, game: Game) -> Play:
        from challenges.environments import referee, replay

        try:
            self.check_installed()
            opened = (environment := self.environment()).open()
        except SettingsError as error:
            raise ChallengeError(str(error)) from None
        played = []
        with opened as episodes:
            judge = referee.Referee(episodes)
            for seed in game.seeds:
                for index in range(1 if game.trial else self.episodes):
                    played.append((yield from judge.play(seed, index)))
        audience = Audience.ORGANIZER if game.secret else Audience.PUBLIC
        yield Artifact("replay.json.gz", replay.pack(environment, played, self.frames), audience)
        return replay.outcome(played)


class Gymnasium(EnvironmentChallenge):
    """Play a Gymnasium environment. The score is the return, averaged over the episodes."""

    library = "Gymnasium"
    public_seeds = tuple(map(str, range(1, 11)))

    env: str = Field(
        default="CartPole-v1", title="Environment", description="Its id in Gymnasium's registry."
    )

    def chosen_api(self) -> Api:
        return "gymnasium"


class PettingZoo(EnvironmentChallenge):
    """Play one agent of a PettingZoo environment. The score is its return, averaged over the episodes."""

    library = "PettingZoo"
    public_seeds = ("1",)
    house_bots = (HERE / "house" / "random.py",)

    env: str = Field(
        default="classic/connect_four_v3", title="Environment", description="Its id in PettingZoo's registry."
    )
    api: Literal["auto", "aec", "parallel"] = Field(
        default="auto",
        title="API",
        description="Auto is the parallel API if the environment has it, and else AEC.",
    )
    seats: int = Field(default=2, exclude=True)

    def chosen_api(self) -> Api:
        if self.api != "auto":
            return self.api
        return "parallel" if libraries.lookup("parallel", self.env.strip()) else "aec"
