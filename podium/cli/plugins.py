"""`podium plugins` and `podium check`: what is installed, and whether it keeps to its contract."""

import json
import sys
import traceback
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import SandboxName, Settings, mistakes_explained, settings_of, stop

if TYPE_CHECKING:
    from podium.plugin.conformance import ConformanceCheck


def plugins(as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False) -> None:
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
            said = f"UNUSABLE. {item.fault}" if item.fault else item.summary
            typer.echo(f"  {item.name:<{width}}  {said} ({', '.join(item.packages)})")
    raise typer.Exit(1 if any(item.fault for item in items) else 0)


def check(
    name: Annotated[str, typer.Argument(help="A challenge, submission kind, scoring or schedule.")],
    settings: Settings = None,
    partner: Annotated[
        str,
        typer.Option("--with", metavar="CHALLENGE", help="Try it with this one, not with all that suit it."),
    ] = "",
    sandbox: SandboxName = "auto",
) -> None:
    """Check that a plugin keeps to its contract. Exits with 1 if it does not.

    All that have the name are checked. A challenge that brings its own kind of entry has that checked too.
    """
    from competitions.plugins.inventory import item_of
    from competitions.plugins.plugin_set import Choice, own_kind
    from competitions.plugins.registry import (
        CHALLENGES,
        KINDS,
        PRESETS,
        SCHEDULES,
        SCORINGS,
        PluginFault,
        Registry,
    )
    from podium.plugin.conformance import conformance_checks

    registries: tuple[Registry[Any], ...] = (CHALLENGES, KINDS, SCORINGS, SCHEDULES)
    if not (found := [each for each in registries if name in each.names()]):
        stop(f"No plugin {name!r} is installed. `podium plugins` lists those that are.")
    failures = 0
    with mistakes_explained():
        challenge = CHALLENGES.load(partner).configured({}) if partner else None
        try:
            for registry in found:
                plugin = Choice(plugin=name, settings=settings_of(settings)).build(registry)
                failures += _run(
                    f"The {registry.noun} {name}",
                    plugin,
                    conformance_checks(plugin, challenge=challenge, sandbox=sandbox),
                )
                if registry is CHALLENGES:
                    kind = own_kind([Choice(plugin=name)]).plugin
                    if KINDS not in found and _is_its_own(KINDS.packages(kind), CHALLENGES.packages(name)):
                        checks = conformance_checks(plugin.entry, challenge=plugin, sandbox=sandbox)
                        failures += _run(f"Its submission kind {kind}", plugin.entry, checks)
            if name in PRESETS.names() and (unusable := item_of(PRESETS, name).fault):
                stop(unusable, code=1)
        except PluginFault as fault:
            stop(fault, code=1)
    typer.echo(f"Checks that failed: {failures}." if failures else f"{name} keeps to its contract.")
    raise typer.Exit(1 if failures else 0)


def _is_its_own(kind_packages: list[str], challenge_packages: list[str]) -> bool:
    return kind_packages == challenge_packages and not kind_packages[0].startswith("podium ")


def _run(title: str, plugin: object, checks: "list[ConformanceCheck]") -> int:
    from podium.plugin.conformance import Breach

    typer.echo(title)
    said: list[str] = []
    for each in checks:
        try:
            each.run()
        except Breach as breach:
            lines = (
                ["The same stands in its way."]
                if str(breach) in said
                else [str(breach), *_places(breach, plugin)]
            )
            typer.echo("\n          ".join([f"  FAILED  {each}", *"\n".join(lines).splitlines()]))
            said.append(str(breach))
        else:
            typer.echo(f"  ok      {each}")
    return len(said)


def _places(error: BaseException, plugin: object) -> list[str]:
    """The lines of the plugin's own package at which it raised."""
    while error.__cause__:
        error = error.__cause__
    top = sys.modules[type(plugin).__module__.partition(".")[0]]
    own = tuple(getattr(top, "__path__", [top.__file__]))
    frames = (each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(own))
    return list(dict.fromkeys(f"{each.filename}:{each.lineno}: {each.line}" for each in frames))[-3:]
