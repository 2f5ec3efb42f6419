"""`podium run`: evaluate entries on this machine, as the server would."""

import json
import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli import options
from podium.cli.options import settings_of, stop, stop_on_errors

if TYPE_CHECKING:
    from podium.cli.local_runner import LocalRunner


def run(
    challenge: Annotated[str, typer.Argument(help="A challenge's name, a problem package or a bundle.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries.")],
    seeds: Annotated[str, typer.Option(metavar="A,B", help="Seeds or case names. Default: all public.")] = "",
    games: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="How many games, if there are several seats.")
    ] = None,
    replays: Annotated[Path | None, typer.Option(metavar="DIR", help="Save replays, diffs and logs.")] = None,
    kit: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Use the cases and policies of this starter kit.")
    ] = None,
    cases: Annotated[Path | None, typer.Option(metavar="PATH", help="A zip or folder of cases.")] = None,
    split: Annotated[str, typer.Option(help="Cases: development, validation, test or all.")] = "development",
    briefs: options.Briefs = None,
    kind: Annotated[
        str, typer.Option(metavar="NAME", help="The submission kind. Default: by the files.")
    ] = "",
    dataset: Annotated[list[str] | None, typer.Option(metavar="NAME=PATH", help="Data for entries.")] = None,
    hidden_dataset: Annotated[
        list[str] | None, typer.Option(metavar="NAME=PATH", help="Data for the challenge.")
    ] = None,
    requirements: Annotated[Path | None, typer.Option(metavar="FILE", help="Python packages to add.")] = None,
    image: Annotated[str, typer.Option(metavar="NAME", help="A Docker image to run in.")] = "",
    settings: options.Settings = None,
    as_json: options.JsonFlag = False,
    sandbox: options.SandboxName = "auto",
) -> None:
    """Evaluate entries in a local sandbox, with no server. Exits with 1 unless all succeed.

    If the challenge has several seats, the entries play each other, and house bots fill the rest.
    A folder is zipped first. A claim succeeds only if its automated checks pass.
    """
    from challenges.contracts.faults import ServiceFailure
    from competitions.plugins.registry import CHALLENGES
    from podium.cli import games as matches
    from podium.cli import run_inputs
    from podium.cli.local_runner import Options, read_kit, runner_for

    with ExitStack() as cleanup:
        with stop_on_errors():
            challenge, package = run_inputs.find_challenge(challenge, cleanup)
            runner_class = runner_for(plugin := CHALLENGES.load(challenge))
        with stop_on_errors(ServiceFailure, *runner_class.errors):
            own = read_kit(kit, challenge) if kit else None
            run_options = Options(
                *(replays, cases, own.cases if own else None, split, briefs, as_json),
                kind=run_inputs.choose_kind(plugin, kind or (own.kind if own else ""), files),
                package=package,
                resources=run_inputs.resources_of(
                    plugin, dataset or (), hidden_dataset or (), requirements, image, sandbox, cleanup
                ),
            )
            runner = runner_class.of(
                plugin, (own.settings if own else {}) | settings_of(settings), sandbox, run_options
            )
            all_seeds = _seeds(runner, seeds, games, len(files))
            if missing := [file for file in files if not file.exists()]:
                stop(f"There is no file {missing[0]}.")
            played = runner.run(files, all_seeds, seeds_given=bool(seeds))
    results = played["entries"]
    status = next((result["status"] for result in results if result["status"] != "succeeded"), "succeeded")
    if as_json:
        only = results[0] if len(results) == 1 else {}
        document = {"version": 1, "challenge": challenge, "seeds": all_seeds, **only, "status": status}
        typer.echo(json.dumps({**document, **played}, indent=2))
    elif runner.challenge.seats > 1:
        matches.show(played)
    else:
        typer.echo("\n".join(map(runner.line, results)))
    raise typer.Exit(0 if all(map(runner.has_passed, results)) else 1)


def _seeds(runner: "LocalRunner", listed: str, games: int | None, files: int) -> list[str]:
    named = list(filter(None, map(str.strip, listed.split(","))))
    if runner.challenge.seats == 1:
        if games:
            stop("--games is for challenges with several seats. This one is played alone: use --seeds.")
        return named or list(runner.challenge.public_seeds)
    needed = math.ceil(files / runner.challenge.seats)
    if games is None:
        named = named or list(runner.challenge.public_seeds)
        games = max(len(named), needed)
    if games < needed:
        stop(f"It takes {needed} games for each of the {files} files to play.")
    if len(named) > games:
        stop(f"--seeds names {len(named)} games, and --games only {games}.")
    return named + [f"game-{number}" for number in range(len(named) + 1, games + 1)]
