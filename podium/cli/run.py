"""`podium run`: evaluate entries on this machine, as the server would."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import Briefs, SandboxName, Settings, mistakes_explained, settings_of, stop

if TYPE_CHECKING:
    from challenges.driver import Report
    from podium.cli.local import Local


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
    from challenges.cases.case import CaseError
    from challenges.cases.challenge import CaseChallenge
    from challenges.claims.challenge import ClaimChallenge
    from challenges.claims.values import BriefError
    from challenges.faults import ServiceFailure
    from podium.cli import games as matches
    from podium.cli import on_cases
    from podium.cli.local import Local
    from scoring.ledger import CHECKS_FAILED

    line: Callable[[dict[str, Any]], str] = _line
    with mistakes_explained(BriefError, CaseError, ServiceFailure):
        policies, from_kit = on_cases.read_kit(kit, challenge) if kit else ({}, None)
        local = Local.of(challenge, policies | settings_of(settings), sandbox, replays, briefs)
        chosen = _seeds(local, seeds, games, len(files))
        if absent := [file for file in files if not file.exists()]:
            stop(f"There is no file {absent[0]}.")
        if isinstance(local.challenge, CaseChallenge):
            listed = on_cases.chosen_cases(local.challenge, cases or from_kit, split, chosen if seeds else [])
            chosen, line = [case.id for case in listed], partial(on_cases.line, local.challenge)
            played = {"entries": [on_cases.play(local, file, listed, is_quiet=as_json) for file in files]}
        elif cases:
            stop(f"{challenge} is not played on cases.")
        elif local.challenge.seats > 1:
            played = matches.play(local, files, chosen)
        else:
            played = {"entries": [_result(file, _evaluate(local, file, chosen)) for file in files]}
    results = played["entries"]
    status = next((result["status"] for result in results if result["status"] != "succeeded"), "succeeded")
    if as_json:
        only = results[0] if len(results) == 1 else {}
        document = {"version": 1, "challenge": challenge, "seeds": chosen, **only, "status": status}
        typer.echo(json.dumps({**document, **played}, indent=2))
    elif local.challenge.seats > 1:
        matches.show(played)
    else:
        typer.echo("\n".join(map(line, results)))
    is_refuted = isinstance(local.challenge, ClaimChallenge) and any(
        result["metrics"].get(CHECKS_FAILED) for result in results
    )
    raise typer.Exit(0 if status == "succeeded" and not is_refuted else 1)


def _seeds(local: "Local", listed: str, games: int | None, files: int) -> list[str]:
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


def _evaluate(local: "Local", file: Path, seeds: list[str]) -> "Report":
    from challenges.driver import Report
    from challenges.faults import EntryFault

    try:
        return local.play([local.admit(file)], seeds, file.stem)
    except EntryFault as fault:
        return Report(fault=fault)


def _result(file: Path, report: "Report") -> dict[str, Any]:
    metrics = report.outcome.seats[0] if report.outcome else {}
    return {
        "file": str(file),
        "status": report.status.value,
        "score": next(iter(metrics.values()), None),
        "metrics": metrics,
        "verdict": str(report.fault or ""),
        "seconds": round(report.seconds, 3),
        "cpu_seconds": round(sum(each.cpu_seconds for each in report.aftermaths), 3),
        "peak_memory_mb": round(sum(each.peak_memory_mb for each in report.aftermaths), 1),
    }


def _line(result: dict[str, Any]) -> str:
    if result["verdict"]:
        return f"{result['file']}: {result['status'].replace('_', ' ')}. {result['verdict']}"
    metrics = ", ".join(f"{name.replace('_', ' ')} {value:,}" for name, value in result["metrics"].items())
    return f"{result['file']}: score {result['score']:,} ({metrics}) in {result['seconds']:.1f} s"
