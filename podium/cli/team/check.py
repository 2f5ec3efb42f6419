"""What `podium submit` tries on this machine first, so that a slip costs the team nothing."""

from pathlib import Path
from typing import Any

from challenges.contracts.challenge import Game
from challenges.contracts.faults import ChallengeError, ServiceFailure
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import evaluate
from competitions.plugins.plugin_set import Choice, PluginSet
from podium.cli.local_runner import runner_for
from podium.cli.team.login import kit_around
from podium.cli.team.output import note
from sandboxing import backends
from sandboxing.contract import SandboxFailure
from sandboxing.plain import Plain
from scoring.plugin import SettingsError

MAX_LOG_LENGTH = 4000


def prepared(file: Path, competition: dict[str, Any], sandbox: str | None) -> Entry:
    """The entry, checked under the competition's settings unless `sandbox` is None. Raises EntryFault."""
    try:
        chosen = _format(competition)
    except SettingsError as error:
        if sandbox:
            note(f"It cannot be checked here. {error}")
        return Entry.read(file)
    entry = chosen.kind.pack(file) if file.is_dir() else Entry.read(file)
    if sandbox is None:
        return entry
    for kind in chosen.kinds.values():
        kind.check(entry)
    runner = runner_for(next(iter(chosen.challenges.values())))
    if kit := kit_around(file):
        runner.try_with_kit(chosen, entry, kit, sandbox)
    if not runner.can_try_alone:
        note("Checked here: it has the right form.")
        return entry
    try:
        _try_out(chosen, entry, sandbox)
    except (ChallengeError, SandboxFailure, ServiceFailure) as failure:
        note(f"It cannot be played here. {str(failure).splitlines()[0]}")
    return entry


def _format(competition: dict[str, Any]) -> PluginSet:
    problems = {
        each["slug"]: Choice(plugin=each["challenge"], settings=each["settings"])
        for each in competition["problems"]
    }
    others = {
        name: Choice(plugin=competition[name], settings=competition[f"{name}_settings"])
        for name in ("kind", "scoring", "schedule")
    }
    return PluginSet.assemble(problems=problems, **others)


def _try_out(chosen: PluginSet, entry: Entry, sandbox_name: str) -> None:
    """The screen and the trial, as a worker does them."""
    for kind in chosen.kinds.values():
        kind.screen(entry, Plain())  # which reads the entry, and runs nothing of it
    sandbox = backends.choose(sandbox_name)
    for problem, challenge in chosen.challenges.items():
        entries = challenge.seated(entry)
        challenge.warm_up()
        game = Game((challenge.public_seeds[0],), len(entries), trial=True)
        report = evaluate(challenge, game, entries, sandbox, chosen.kinds[problem])
        if log := next(iter(report.logs), "").rstrip():  # also of an error that the game only takes as a pass
            note(f"In its trial it printed:\n{log[-MAX_LOG_LENGTH:]}")
        if report.fault:
            raise report.fault
    note("Checked here: it passes the screen and its trial.")
