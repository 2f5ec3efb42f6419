"""`podium plugins` and `podium check`: list the installed plugins, and check one against its contract."""

import json
import sys
import traceback
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import JsonFlag, SandboxName, Settings, settings_of, stop, stop_on_errors

if TYPE_CHECKING:
    from competitions.plugins.registry import Registry
    from podium.plugin.conformance import ConformanceCheck


def plugins(as_json: JsonFlag = False) -> None:
    """List the installed plugins. Exits with 1 if one cannot be used."""
    from competitions.plugins.inventory import inventory

    items = list(inventory())
    if as_json:
        typer.echo(json.dumps({"version": 1, "plugins": list(map(asdict, items))}, indent=2))
    else:
        width, sort = max(len(item.name) for item in items), ""
        for item in items:
            if sort != item.sort:
                typer.echo(f"{chr(10) * bool(sort)}{(sort := item.sort).capitalize()}")
            summary = f"UNUSABLE. {item.fault}" if item.fault else item.summary
            typer.echo(f"  {item.name:<{width}}  {summary} ({', '.join(item.packages)})")
    raise typer.Exit(1 if any(item.fault for item in items) else 0)


def check(
    name: Annotated[str, typer.Argument(help="A challenge, submission kind, scoring or schedule.")],
    settings: Settings = None,
    partner: Annotated[
        str, typer.Option("--with", metavar="CHALLENGE", help="Test with this challenge only.")
    ] = "",
    sandbox: SandboxName = "auto",
) -> None:
    """Check a plugin against its contract. Exits with 1 if a check fails.

    Every plugin with this name is checked. If a challenge has its own submission kind, that is checked too.
    """
    from competitions.plugins.inventory import item_of
    from competitions.plugins.plugin_set import Choice, own_kind
    from competitions.plugins.registry import CHALLENGES, KINDS, PRESETS, SCHEDULES, SCORINGS, PluginFault
    from podium.plugin.conformance import conformance_checks

    registries: tuple[Registry[Any], ...] = (CHALLENGES, KINDS, SCORINGS, SCHEDULES)
    if not (found := [each for each in registries if name in each.names()]):
        stop(f"No plugin {name!r} is installed. `podium plugins` lists the installed plugins.")
    failures = 0
    with stop_on_errors():
        challenge = CHALLENGES.load(partner).configured({}) if partner else None
        try:
            for registry in found:
                plugin = Choice(plugin=name, settings=settings_of(settings)).build(registry)
                checks = conformance_checks(plugin, challenge=challenge, sandbox=sandbox)
                failures += _run(f"The {registry.noun} {name}", plugin, checks)
                if registry is CHALLENGES:
                    kind = own_kind([Choice(plugin=name)]).plugin
                    packages = KINDS.packages(kind)
                    is_bundled = packages == CHALLENGES.packages(name)
                    if KINDS not in found and is_bundled and not packages[0].startswith("podium "):
                        checks = conformance_checks(plugin.entry, challenge=plugin, sandbox=sandbox)
                        failures += _run(f"Its submission kind {kind}", plugin.entry, checks)
            if name in PRESETS.names() and (unusable := item_of(PRESETS, name).fault):
                stop(unusable, code=1)
        except PluginFault as fault:
            stop(fault, code=1)
    typer.echo(f"Checks that failed: {failures}." if failures else f"{name} keeps to its contract.")
    raise typer.Exit(1 if failures else 0)


def _run(title: str, plugin: object, checks: "list[ConformanceCheck]") -> int:
    from podium.plugin.conformance import Breach

    typer.echo(title)
    seen: list[str] = []
    for each in checks:
        try:
            each.run()
        except Breach as breach:
            is_repeat = str(breach) in seen
            lines = ["Same cause as above."] if is_repeat else [str(breach), *_trace(breach, plugin)]
            typer.echo("\n          ".join([f"  FAILED  {each}", *"\n".join(lines).splitlines()]))
            seen.append(str(breach))
        else:
            typer.echo(f"  ok      {each}")
    return len(seen)


def _trace(error: BaseException, plugin: object) -> list[str]:
    """Return the last traceback lines that are in the plugin's own package."""
    while error.__cause__:
        error = error.__cause__
    top = sys.modules[type(plugin).__module__.partition(".")[0]]
    own = tuple(getattr(top, "__path__", [top.__file__]))
    frames = (each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(own))
    return list(dict.fromkeys(f"{each.filename}:{each.lineno}: {each.line}" for each in frames))[-3:]
