"""Territory's referee. The engine is imported only to play, since the web process has no use for numba."""

import hashlib
from dataclasses import replace
from pathlib import Path

from pydantic import Field

import territory_api
from challenges.contracts.arena import Arena
from challenges.contracts.challenge import Game, Play, Replayed
from challenges.contracts.requests import Artifact, Audience, Turn
from challenges.kinds.python_file.kind import PythonFile
from challenges.territory.terms import MARKS, Move, Seats, Size, Terms, Ticks
from sandboxing.contract import Limits
from scoring.values import Metric, Outcome

HERE = Path(__file__).parent
REPLAY = "replay.jsonl.gz"


class Territory(Arena):
    """Leave your land, loop back to claim more, and cut your rivals' trails before they cut yours."""

    entry = PythonFile(
        class_name="Agent",
        functions=("reset", "act"),
        modules=(Path(territory_api.__file__),),
        max_bytes=1024 * 1024,
        libraries=("numpy",),
    )
    metrics = (
        Metric("coverage", better="higher", decimals=2),
        Metric("mean_coverage", better="higher", decimals=2),
        Metric("deaths", better="lower"),
    )
    lower_seat_wins_ties = True
    examples = tuple(HERE / "examples" / f"{name}.py" for name in ("starter", "raider", "surveyor"))
    house_bots = tuple(HERE / "house" / f"{name}.py" for name in ("greedy", "safe_expander", "random"))
    rules = HERE / "rules.md"
    viewer = HERE / "viewer.js"

    seats: Seats = Field(default=5, description="The bots in a match.")
    size: Size = Field(default=61, description="The grid's side, in cells. The arena is the circle in it.")
    ticks: Ticks = Field(default=500, description="The length of a match.")
    respawn_ticks: Ticks = Field(default=10, description="How long a bot that has crashed stays away.")
    cpus: int = Field(default=1, ge=1, description="The CPUs that a bot may use.")
    memory_mb: int = Field(default=512, ge=64, description="The memory that a bot may use.")
    processes: int = Field(default=64, ge=1, description="The processes and threads that a bot may have.")

    def limits(self) -> Limits:
        return replace(super().limits(), cpus=self.cpus, memory_mb=self.memory_mb, processes=self.processes)

    @classmethod
    def warm_up(cls) -> None:
        import numpy as np

        from challenges.territory.kernel import enclosed

        enclosed(np.zeros((1, 1), np.bool_))

    @classmethod
    def recompute(cls, content: bytes) -> Replayed:
        from challenges.territory.replay import play_again

        return play_again(content)

    def play(self, game: Game) -> Play:
        from challenges.territory.replay import Recording

        terms = Terms(seed="|".join(game.seeds), **self.settings() | {"seats": game.seats})
        match, seats = Recording(terms), range(game.seats)
        yield Turn("reset", {seat: [self.config(terms, seat)] for seat in seats}, is_setup=True)
        for _ in range(self.ticks):
            view = match.ground.view()
            living = {seat: [{**view, "me": MARKS[seat]}] for seat in seats if MARKS[seat] in view["bots"]}
            moves = yield Turn("act", living, expect=Move, default="straight")
            match.step([moves.get(seat, "straight") for seat in seats])
        yield Artifact(REPLAY, match.pack(), Audience.ORGANIZER if game.secret else Audience.PUBLIC)
        return Outcome(*match.ground.metrics())

    def config(self, terms: Terms, seat: int) -> dict[str, object]:
        """Return a bot's `config`. Its seed reveals nothing about the match's seed or a rival's seed."""
        own_seed = int.from_bytes(hashlib.sha256(f"{terms.seed}|{seat}".encode()).digest()[:4])
        return {**terms.model_dump(), "seed": own_seed, "me": MARKS[seat], "decision_ms": self.decision_ms}
