"""The referee: the library's engine, with Podium's clock, strikes and sandboxes."""

import gzip
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import papersseum
from papersseum import constants, frames, render, replay_io
from papersseum.engine import Engine
from papersseum.sandbox.protocol import encode_state
from pydantic import Field

from podium.plugin import (
    Arena,
    Artifact,
    Audience,
    Game,
    Limits,
    Metric,
    Outcome,
    Play,
    PythonFile,
    Replayed,
    ReplayError,
    Turn,
)

HERE = Path(__file__).parent
Move = Annotated[int, Field(ge=0, le=2)]
STRAIGHT = 0


class Papersseum(Arena):
    """Leave your land, close a loop to claim what it encloses, and cut your rivals' trails."""

    version = f"{papersseum.__version__}-{papersseum.ENGINE_HASH}"
    entry = PythonFile(
        class_name="Agent",
        functions=("reset", "act"),
        adapter=HERE / "seat.py",
        libraries=("numpy", "papersseum"),
        max_bytes=1_000_000,
        static_screen=False,  # ours would refuse some bots that the library's own accepts
    )
    metrics = (
        Metric("coverage", decimals=2),
        Metric("time_avg_coverage", decimals=2),
        Metric("deaths", better="lower"),
    )
    lower_seat_wins_ties = True  # as in the library's placements
    examples = (HERE / "bots" / "circler.py", HERE / "bots" / "hunter.py")
    house_bots = tuple(HERE / "bots" / f"{name}.py" for name in ("greedy", "safe_expander", "wanderer"))
    rules = HERE / "rules.md"
    reveals_seed = True  # the library gives each bot the match's seed

    seats: int = Field(default=constants.N_PLAYERS, exclude=True)
    decisions: int = Field(
        default=frames.MAX_DECISIONS, ge=1, le=frames.MAX_DECISIONS, description="The length of a match."
    )
    decision_ms: float = Field(
        default=constants.ACT_TIMEOUT_MS + 25,
        gt=0,
        description="The time for a decision. As in the library, 25 ms are for making the observation.",
    )

    def limits(self) -> Limits:
        return Limits(wall_seconds=self.budget_seconds + 60, cpus=1, memory_mb=512, processes=64)

    def play(self, game: Game) -> Play:
        named = "".join(game.seeds)  # so that `--seeds 7` is the library's `--seed 7`
        seed = int(named) if named.isdecimal() and len(named) <= 15 else game.random.getrandbits(32)
        seats, engine, log = range(game.seats), Engine(seed), list[list[int]]()
        terms = {name: value for name, value in vars(constants).items() if name.isupper()}
        yield Turn(
            "reset",
            {seat: [terms | {"seed": seed, "pid": seat}] for seat in seats},
            expect=None,
            is_setup=True,
        )
        while len(log) < self.decisions:
            state = [encode_state(len(log), engine.state)]
            moves = yield Turn("act", dict.fromkeys(seats, state), expect=Move, default=STRAIGHT)
            log.append([moves[seat] for seat in seats])
            _decide(engine, log[-1])
        result = {"action_log": log, "scores": engine.scores(), "placements": engine.placements()}
        replay = gzip.compress(replay_io.dumps_replay(seed, result), mtime=0)
        yield Artifact("replay.jsonl.gz", replay, Audience.ORGANIZER if game.secret else Audience.PUBLIC)
        return _outcome(result["scores"])

    @classmethod
    def recompute(cls, content: bytes) -> Replayed:
        try:
            frames.check_replay(replay := replay_io.loads_replay(content))
            recorded = _outcome(replay["scores"])
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            EOFError,
            RecursionError,
            zlib.error,
        ) as error:
            raise ReplayError(f"This is not a whole Papersseum replay: {error}.") from None
        played = papersseum.replay_match(replay["seed"], replay["action_log"])
        return Replayed(recorded, _outcome(played["scores"]), _pictures(replay["seed"], replay["action_log"]))


def _decide(engine: Engine, moves: Sequence[int]) -> None:
    engine.advance_tick(dict(enumerate(moves)))
    for _ in range(constants.STEP_PER_DECISION - 1):
        engine.advance_tick(None)


def _outcome(scores: Sequence[Mapping[str, Any]]) -> Outcome:
    return Outcome(*({metric.name: seat[metric.name] for metric in Papersseum.metrics} for seat in scores))


def _pictures(seed: int, log: Sequence[Sequence[int]]) -> Iterator[str]:
    engine = Engine(seed)
    for moves in log:
        _decide(engine, moves)
        yield render.ascii_frame(engine.state)
