"""`podium run`: evaluate entries on this machine, as the server would."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import SandboxName, mistakes_explained, stop

if TYPE_CHECKING:
    from challenges.contract import Challenge, Game
    from challenges.driver import Report
    from challenges.submission import SubmissionKind
    from sandboxing.contract import Sandbox


def run(
    challenge: Annotated[str, typer.Argument(help="A challenge's name.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries.")],
    seeds: Annotated[str, typer.Option(metavar="A,B", help="The challenge's public seeds by default.")] = "",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    sandbox: SandboxName = "auto",
) -> None:
    """Evaluate entries here, sandboxed, with no server. Exits with 1 unless all succeed."""
    from challenges.contract import Game
    from sandboxing import backends

    with mistakes_explained():
        played, kind = _configured(challenge, dict(map(_setting, settings or [])))
        game = Game(tuple(filter(None, map(str.strip, seeds.split(",")))) or tuple(played.public_seeds))
        box = backends.choose(sandbox)
        if absent := [file for file in files if not file.exists()]:
            stop(f"There is no file {absent[0]}.")
        results = [_result(file, _evaluate(played, kind, game, file, box)) for file in files]
    status = next((result["status"] for result in results if result["status"] != "succeeded"), "succeeded")
    if as_json:
        only = results[0] if len(results) == 1 else {}
        document = {"version": 1, "challenge": challenge, "seeds": game.seeds, **only, "status": status}
        typer.echo(json.dumps({**document, "entries": results}, indent=2))
    else:
        typer.echo("\n".join(map(_line, results)))
    raise typer.Exit(0 if status == "succeeded" else 1)


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        stop(f"--set takes KEY=VALUE, not {text!r}.")
    with suppress(ValueError, RecursionError):  # what is not TOML is text that needs no quotes
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    return key.strip(), value.strip()


def _configured(name: str, settings: dict[str, Any]) -> "tuple[Challenge, SubmissionKind]":
    from competitions.plugins import CHALLENGES

    plugin = CHALLENGES.load(name)
    known = [*plugin.setting_fields(), *plugin.entry.setting_fields()]
    if unknown := sorted(settings.keys() - known):
        stop(f"There is no setting {unknown[0]!r}. There is: {', '.join(known)}.")
    for_kind = settings.keys() & plugin.entry.setting_fields().keys() - plugin.setting_fields().keys()
    kind = plugin.entry.configured({key: settings[key] for key in for_kind}, plugin.entry)
    return plugin.configured({key: settings[key] for key in settings.keys() - for_kind}), kind


def _evaluate(
    challenge: "Challenge", kind: "SubmissionKind", game: "Game", file: Path, box: "Sandbox"
) -> "Report":
    from challenges.driver import Report, evaluate
    from challenges.faults import EntryFault
    from challenges.submission import Entry

    try:
        entry = Entry.read(file)
        kind.check(entry)
        kind.screen(entry, box)
    except EntryFault as fault:
        return Report(fault=fault)
    challenge.warm_up()
    report = evaluate(challenge, game, [entry], box, kind)
    typer.echo("".join(report.logs), err=True, nl=False)
    return report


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
