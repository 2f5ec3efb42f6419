"""`podium run`: evaluate entries on this machine, as the server would."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.options import Briefs, SandboxName, Settings, mistakes_explained, settings_of, stop

if TYPE_CHECKING:
    from podium.cli.local_runner import LocalRunner


def run(
    challenge: Annotated[str, typer.Argument(help="A challenge's name.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries.")],
    seeds: Annotated[
        str, typer.Option(metavar="A,B", help="Seeds, or the names of cases. The public ones by default.")
    ] = "",
    games: Annotated[
        int | None,
        typer.Option(min=1, max=100_000, help="For a challenge with several seats: how many to play."),
    ] = None,
    replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save replays, or diffs and logs, there.")
    ] = None,
    kit: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Take the cases and the policies from this starter kit."),
    ] = None,
    cases: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A zip or a folder of other cases.")
    ] = None,
    split: Annotated[
        str, typer.Option(help="Which cases: development, validation, test or all.")
    ] = "development",
    briefs: Briefs = None,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    sandbox: SandboxName = "auto",
) -> None:
    """Evaluate entries here, sandboxed, with no server. Exits with 1 unless all succeed.

    Where a challenge has several seats, the entries play each other, and house bots fill the rest.
    A folder stands for a zip of it. A claim succeeds only if its automated checks pass.
    """
    from challenges.contracts.faults import ServiceFailure
    from competitions.plugins.registry import CHALLENGES
    from podium.cli import games as matches
    from podium.cli.local_runner import Options, read_kit, runner_for

    with mistakes_explained():
        runner = runner_for(plugin := CHALLENGES.load(challenge))
    with mistakes_explained(ServiceFailure, *runner.errors):
        policies, kit_cases = read_kit(kit, challenge) if kit else ({}, None)
        options = Options(replays, cases, kit_cases, split, briefs, as_json)
        local = runner.of(plugin, policies | settings_of(settings), sandbox, options)
        chosen = _seeds(local, seeds, games, len(files))
        if absent := [file for file in files if not file.exists()]:
            stop(f"There is no file {absent[0]}.")
        played = local.run(files, chosen, are_named=bool(seeds))
    results = played["entries"]
    status = next((result["status"] for result in results if result["status"] != "succeeded"), "succeeded")
    if as_json:
        only = results[0] if len(results) == 1 else {}
        document = {"version": 1, "challenge": challenge, "seeds": chosen, **only, "status": status}
        typer.echo(json.dumps({**document, **played}, indent=2))
    elif local.challenge.seats > 1:
        matches.show(played)
    else:
        typer.echo("\n".join(map(local.line, results)))
    raise typer.Exit(0 if all(map(local.has_passed, results)) else 1)


def _seeds(local: "LocalRunner", listed: str, games: int | None, files: int) -> list[str]:
    named = list(filter(None, map(str.strip, listed.split(","))))
    if local.challenge.seats == 1:
        if games:
            stop("--games is for challenges with several seats. This one is played alone: use --seeds.")
        return named or list(local.challenge.public_seeds)
    needed = math.ceil(files / local.challenge.seats)
    if games is None:
        named = named or list(local.challenge.public_seeds)
        games = max(len(named), needed)
    if games < needed:
        stop(f"It takes {needed} games for each of the {files} files to play.")
    if len(named) > games:
        stop(f"--seeds names {len(named)} games, and --games only {games}.")
    return named + [f"game-{number}" for number in range(len(named) + 1, games + 1)]
