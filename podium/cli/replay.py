"""`podium replay`: recompute a replay's result, and watch it."""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import ChallengeName, JsonFlag, stop, stop_on_errors, stop_on_os_error

MAX_BYTES = 64 << 20
CLEAR, HOME = "\x1b[2J", "\x1b[H"


def replay(
    challenge: ChallengeName,
    file: Annotated[Path, typer.Argument(help="A replay, as downloaded or saved by `run --replays`.")],
    watch: Annotated[bool, typer.Option("--watch", help="Play it in the terminal first.")] = False,
    speed: Annotated[int, typer.Option(min=1, help="Ticks per second, for --watch.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Recompute a replay's result. Exits with 1 if the file states a different result."""
    from challenges.contracts.faults import ReplayError
    from competitions.plugins.registry import CHALLENGES

    with stop_on_errors(ReplayError):
        plugin = CHALLENGES.load(challenge)
        with stop_on_os_error(f"read {file}"), file.open("rb") as opened:
            replayed = plugin.recompute(opened.read(MAX_BYTES))
    if replayed is None:
        stop(f"The replays of {challenge} are for watching in a page, and cannot be recomputed.")
    if watch:
        _animate(replayed.frames, speed)
    seats, agrees = replayed.recomputed.seats, replayed.recomputed == replayed.recorded
    places = plugin.placing().places(seats)
    if as_json:
        shown = [{"place": places[seat], "metrics": metrics} for seat, metrics in enumerate(seats)]
        typer.echo(json.dumps({"version": 1, "agrees": agrees, "seats": shown}, indent=2))
    else:
        for place, seat in sorted(zip(places, range(len(seats)), strict=True)):
            figures = (f"{metric.label.lower()} {seats[seat][metric.name]:.4g}" for metric in plugin.metrics)
            typer.echo(f"{place}. seat {seat + 1}: {', '.join(figures)}")
        typer.echo("The file states the same result." if agrees else "The file states ANOTHER result.")
    raise typer.Exit(0 if agrees else 1)


def _animate(frames: Iterable[str], speed: int) -> None:
    sys.stderr.write(CLEAR)
    due = time.monotonic()
    for frame in frames:
        print(HOME + frame, file=sys.stderr, flush=True)
        due += 1 / speed
        time.sleep(max(0, due - time.monotonic()))
