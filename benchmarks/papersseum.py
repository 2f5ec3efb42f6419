"""A Papersseum match through the example adapter, sandboxed, beside that library's own unsandboxed runner."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from papersseum.sandbox.runner import run_sandboxed_match

from benchmarks.figure import Figure, interleaved
from podium.plugin import Entry, Game, choose_sandbox, evaluate

SEED = 7
ROUNDS = 5


def figures() -> Iterator[Figure]:
    sys.path.append(str(Path(__file__).parents[1] / "examples" / "papersseum"))
    from podium_papersseum.challenge import Papersseum

    bots, sandbox = [*Papersseum.examples, *Papersseum.house_bots], choose_sandbox()
    coverages = set()

    def ours() -> None:
        game = Game((str(SEED),), len(bots))
        outcome = evaluate(Papersseum(), game, list(map(Entry.read, bots)), sandbox).outcome
        coverages.add(outcome and tuple(seat["coverage"] for seat in outcome.seats))

    def theirs() -> None:
        coverages.add(tuple(seat["coverage"] for seat in run_sandboxed_match(SEED, bots)["scores"]))

    own, other = map(median, interleaved(ROUNDS, ours, theirs))
    yield Figure("the library's runner, in plain subprocesses", other, "s")
    yield Figure(f"the adapter, in {sandbox.name}", own, "s")
    yield Figure("the adapter over the library's runner", own / other, "x", at_most=1.1)
    yield Figure(f"different results among the {2 * ROUNDS} matches", len(coverages), "", at_most=1)
