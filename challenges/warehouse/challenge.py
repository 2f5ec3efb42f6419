"""The warehouse's referee."""

import json
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

import warehouse_api
from challenges.contracts.challenge import Challenge, Game, Play, Steps
from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Artifact, Ask, Audience, Restart
from challenges.kinds.python_file.kind import PythonFile
from challenges.warehouse.engine import Shift
from challenges.warehouse.layout import BASES, Layout, LayoutError
from sandboxing.contract import Limits
from scoring.values import Metric, Outcome

HERE = Path(__file__).parent
REPLAY = "replay.json.gz"
TOTALS_BY_SEED = "totals-by-seed.json"
SETUP_SHARE = 1 / 6  # of the budget: imports and compilation take as long in a trial as in a whole run
# Fewer than PythonFile's default, because teams run each other's entries and scores should be repeatable.
IMPORTS = (
    *("__future__", "array", "bisect", "collections", "copy", "dataclasses", "enum", "functools", "hashlib"),
    *("heapq", "itertools", "math", "operator", "queue", "random", "statistics", "typing"),
)


class Warehouse(Challenge):
    """Lay out 960 shelves, then steer 96 robots to deliver as many items as they can."""

    entry = PythonFile(
        functions=("create_layout", "act"),
        adapter=HERE / "adapter.py",
        modules=(Path(warehouse_api.__file__),),
        imports=IMPORTS,
        libraries=("numpy", "scipy", "networkx", "sortedcontainers", "numba"),
    )
    metrics = (
        Metric("deliveries", better="higher"),
        Metric("blocked_moves", better="lower"),
        Metric("remaining_distance", better="lower"),
    )
    public_seeds = ("round-0", "round-1", "round-2")
    examples = tuple(HERE / f"examples/{name}.py" for name in ("starter", "one_way", "yielding", "planner"))
    rules = HERE / "rules.md"
    viewer = HERE / "viewer.js"

    ticks: int = Field(default=300, ge=1, le=10_000, description="The ticks played on each seed.")
    trial_ticks: int = Field(
        default=20, ge=1, le=10_000, description="The ticks of the trial, unless the replay is made from it."
    )
    memory: Literal["evaluation", "seed"] = Field(
        default="evaluation", description="Whether one process serves the whole evaluation, or one seed."
    )
    replay: Literal["first", "public"] = Field(
        default="public", description="Publish a replay of the public seed, or of the first hidden seed."
    )
    budget_seconds: float = Field(default=180, gt=0, description="The total time for the import and calls.")
    grace_seconds: float = Field(
        default=60, ge=0, description="Extra time for the referee, and for an entry's work between ticks."
    )
    cpus: int = Field(default=2, ge=1, description="The CPUs that an entry may use.")
    memory_mb: int = Field(default=2048, ge=64, description="The memory that an entry may use.")

    def limits(self) -> Limits:
        wall_seconds = self.budget_seconds + self.grace_seconds
        return Limits(wall_seconds=wall_seconds, cpus=self.cpus, memory_mb=self.memory_mb, disk_mb=256)

    def explain_score(self, seeds: int) -> str:
        played = f"{seeds} hidden seeds" if seeds != 1 else "one hidden seed"
        shown = " A replay of the scoring shows only the first." * (self.replay == "first" and seeds != 1)
        return f"The score is the total of the deliveries on {played}, in {self.ticks} ticks each.{shown}"

    def cautions(self) -> Iterator[str]:
        if self.replay == "first":
            yield (
                "Each published replay gives away the first hidden seed, so entries can be tuned to it. "
                'Set replay to "public" to prevent that.'
            )

    def budget_for(self, game: Game) -> float:
        if not game.trial:
            return self.budget_seconds
        scored_ticks = self.ticks * max(1, game.inputs.get("scored_seeds", len(self.public_seeds)))
        length = min(1, self._ticks_of(game) * len(game.seeds) / scored_ticks)
        return self.budget_seconds * (SETUP_SHARE + (1 - SETUP_SHARE) * length)

    def _ticks_of(self, game: Game) -> int:
        return min(self.ticks, self.trial_ticks) if game.trial and self.replay == "first" else self.ticks

    def play(self, game: Game) -> Play:
        ticks = self._ticks_of(game)
        layout = yield from self.choose_layout()
        totals = []
        for index, seed in enumerate(game.seeds):
            if index and self.memory == "seed":
                yield Restart()
                yield from self.choose_layout(earlier=layout)
            shift = Shift(layout, seed)
            yield from _play_seed(shift, layout, ticks)
            if game.trial and not index:
                yield from _require_an_action(ticks)
            totals.append(shift.totals()._asdict())
            if index == self.replayed_seed(game):
                yield Artifact(REPLAY, shift.replay().pack(), Audience.PUBLIC)
        yield Artifact(TOTALS_BY_SEED, json.dumps({"version": 1, "seeds": totals}).encode())
        return Outcome({metric.name: sum(each[metric.name] for each in totals) for metric in self.metrics})

    def choose_layout(self, earlier: Layout | None = None) -> Steps[Layout]:
        """Ask for the layout twice, and require both replies to be the same, and equal to `earlier`."""
        first, second = (yield Ask("create_layout")), (yield Ask("create_layout"))
        for reply in (first, second):
            try:
                layout = _parsed(json.dumps(reply))
            except LayoutError as error:
                raise EntryFault("The layout is not valid.", str(error)) from None
            if earlier and layout != earlier:
                cell = min(set(layout.shelves) ^ set(earlier.shelves))
                verdict = "create_layout() must give the same shelves on every call."
                raise EntryFault(verdict, f"Only one call has a shelf at {cell}.")
            earlier = layout
        return layout

    def replayed_seed(self, game: Game) -> int | None:
        """Return the index of the seed to publish: 0 or None. Later replays could leak earlier seeds."""
        is_shown = not game.secret if self.replay == "public" else not game.trial
        return 0 if is_shown else None


@lru_cache(4)  # an entry sends the same layout twice in its trial, and twice more for its score
def _parsed(text: str) -> Layout:
    return Layout.parse(json.loads(text))


def _play_seed(shift: Shift, layout: Layout, ticks: int) -> Steps[None]:
    yield Ask("begin", layout.grid, [base.position for base in BASES])
    for tick in range(ticks):
        actions = yield Ask("act", tick.to_bytes(2, sys.byteorder) + shift.view(), expect=bytes)
        if len(actions) != len(BASES):
            raise EntryFault("The entry sent a message that is not one action for each robot.")
        shift.step(actions)


def _require_an_action(ticks: int) -> Steps[None]:
    errors, first = yield Ask("errors", expect=tuple[int, str])
    if errors >= ticks * len(BASES):
        raise EntryFault("act() raised an exception on every call.", first[:1000])
