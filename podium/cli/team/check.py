"""The local checks that `podium submit` runs first, so that a mistake costs the team nothing."""

from pathlib import Path
from typing import Any

from challenges.contracts.challenge import Game
from challenges.contracts.faults import ChallengeError, ServiceFailure
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import evaluate
from competitions.plugins.plugin_set import Choice, PluginSet
from podium.cli.local_runner import runner_for
from podium.cli.team.login import find_kit
from podium.cli.team.output import CommandError, note
from sandboxing import backends
from sandboxing.contract import SandboxFailure
from sandboxing.plain import Plain
from scoring.plugin import SettingsError

MAX_LOG_LENGTH = 4000
RESOURCES = ("requirements", "image", "datasets")  # a trial would fail without them


def read_and_check(file: Path, competition: dict[str, Any], sandbox: str | None, problem: str = "") -> Entry:
    """Read the entry. Unless `sandbox` is None, check it under the competition's rules. Raises EntryFault."""
    try:
        plugins = _plugins_of(competition)
    except SettingsError as error:
        if sandbox:
            note(f"The entry cannot be checked here. {error}")
        return Entry.read(file)
    entry = plugins.kind.pack(file) if file.is_dir() else Entry.read(file)
    if sandbox is None:
        return entry
    try:
        problem = plugins.problem_of(entry.filename, problem)
    except SettingsError as error:
        raise CommandError(f"{error} Use --problem.", "invalid") from None
    plugins.check_entry(entry, problem)
    runner = runner_for(next(iter(plugins.challenges.values())))
    if kit := find_kit(file):
        runner.try_with_kit(plugins, entry, kit, sandbox)
    has_resources = any(each.get(key) for each in competition["problems"] for key in RESOURCES)
    if has_resources or not runner.can_try_alone:
        note("Checked here: it has the right form.")
        return entry
    try:
        _screen_and_trial(plugins, entry, problem, sandbox)
    except (ChallengeError, SandboxFailure, ServiceFailure) as failure:
        note(f"The entry cannot be played here. {str(failure).splitlines()[0]}")
    return entry


def _plugins_of(competition: dict[str, Any]) -> PluginSet:
    open_phases = (each for each in competition["phases"] if each["state"] == "open")
    own: dict[str, Any] = next((each.get("problem_settings", {}) for each in open_phases), {})
    problems = {
        each["slug"]: Choice(plugin=each["challenge"], settings=each["settings"] | own.get(each["slug"], {}))
        for each in competition["problems"]
    }
    others = {
        name: Choice(plugin=competition[name], settings=competition[f"{name}_settings"])
        for name in ("kind", "scoring", "schedule")
    }
    return PluginSet.assemble(problems=problems, phases=None, **others)


def _screen_and_trial(plugins: PluginSet, entry: Entry, named: str, sandbox_name: str) -> None:
    """Screen the entry and play its trial, as a worker would."""
    for problem in plugins.challenges_for(named):
        plugins.kinds[problem].screen(entry, Plain())  # needs no sandbox: screening only reads the entry
    sandbox = backends.choose(sandbox_name)
    for problem, challenge in plugins.challenges_for(named).items():
        entries = challenge.seated(entry)
        challenge.warm_up()
        game = Game((challenge.public_seeds[0],), len(entries), trial=True)
        report = evaluate(challenge, game, entries, sandbox, plugins.kinds[problem])
        if log := next(iter(report.logs), "").rstrip():  # may show an error that only cost a move
            note(f"In its trial it printed:\n{log[-MAX_LOG_LENGTH:]}")
        if report.fault:
            raise report.fault
    note("Checked here: it passes the screen and its trial.")
